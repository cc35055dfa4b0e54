package message

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strconv"

	"jmsgate/gateway/amqp/codec"
)

// An id is stored as the text that a JMS application sees, which selectors and STOMP clients then share.
const (
	idPrefix       = "ID:"
	encodedPrefix  = "ID:AMQP_"
	uuidPrefix     = "ID:AMQP_UUID:"
	ulongPrefix    = "ID:AMQP_ULONG:"
	binaryPrefix   = "ID:AMQP_BINARY:"
	stringPrefix   = "ID:AMQP_STRING:"
	noPrefixPrefix = "ID:AMQP_NO_PREFIX:"

	uuidSize = 16
)

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// idText is nil for what is no id. Only a correlation id may be plain: without ID:.
func idText(id codec.Value, mayBePlain bool) []byte {
	switch content := id.Content(); id.Type() {
	case codec.String8:
		if _, kind := cutEncoding(content); kind != "" {
			return append([]byte(stringPrefix), content...)
		} else if !mayBePlain && !hasPrefix(content, idPrefix) {
			return append([]byte(noPrefixPrefix), content...)
		}
		return content
	case codec.UUID:
		return id.AppendText([]byte(uuidPrefix))
	case codec.Ulong0, codec.SmallUlong, codec.Ulong:
		return id.AppendText([]byte(ulongPrefix))
	case codec.Binary8:
		return fmt.Appendf([]byte(binaryPrefix), "%X", content)
	}
	return nil
}

func cutEncoding(text []byte) (rest []byte, prefix string) {
	if hasPrefix(text, encodedPrefix) {
		for _, prefix := range [...]string{uuidPrefix, ulongPrefix, binaryPrefix, stringPrefix, noPrefixPrefix} {
			if hasPrefix(text, prefix) {
				return text[len(prefix):], prefix
			}
		}
	}
	return text, ""
}

// appendID is the reverse of idText. Text that only looks encoded stays a string.
func appendID(out, text []byte) []byte {
	switch rest, prefix := cutEncoding(text); prefix {
	case stringPrefix, noPrefixPrefix:
		text = rest
	case ulongPrefix:
		if n, err := strconv.ParseUint(string(rest), 10, 64); err == nil {
			return codec.AppendUlong(out, n)
		}
	case binaryPrefix:
		if data, err := hex.AppendDecode(nil, rest); err == nil {
			return codec.AppendBinary(out, data)
		}
	case uuidPrefix:
		if data, err := hex.AppendDecode(nil, bytes.ReplaceAll(rest, []byte("-"), nil)); err == nil && len(data) == uuidSize {
			return append(append(out, codec.UUID), data...)
		}
	}
	return appendText(out, codec.String8, text)
}
