package codec

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"unicode/utf8"
)

// AppendText appends a value for a reader who has no such type: a character, a UUID and
// a ulong as usual, and a binary, decimal or anything else in base64.
func (v Value) AppendText(dst []byte) []byte {
	content := v.Content()
	switch v.Type() {
	case String8, Symbol8:
		return append(dst, content...)
	case Char:
		return utf8.AppendRune(dst, rune(bigEndian(content)))
	case UUID:
		return fmt.Appendf(dst, "%x-%x-%x-%x-%x", content[:4], content[4:6], content[6:8], content[8:10], content[10:])
	}
	if n, ok := v.Unsigned(); ok {
		return strconv.AppendUint(dst, n, 10)
	}
	return base64.StdEncoding.AppendEncode(dst, content)
}
