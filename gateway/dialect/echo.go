package dialect

import (
	"bytes"

	"jmsgate/semantics"
)

// Echo shows a subscriber the destinations of its messages as it spelt its own.
type Echo struct {
	// whole, if set, stands for every destination. Otherwise prefix replaces the usual one, and exchange.
	whole, prefix, exchange string
}

func (r Reader) echoOf(p part, text string) *Echo {
	switch {
	case p.prefix.local:
		return &Echo{whole: text}
	case p.exchangeName != "":
		return &Echo{prefix: p.prefix.text + p.exchangeName, exchange: p.exchangeName}
	case r.EchoesPrefix && p.queue != "":
		return &Echo{whole: p.prefix.text + p.Name}
	case r.EchoesPrefix && p.prefix.text != p.Kind.Prefix(), p.prefix.extra:
		return &Echo{prefix: p.prefix.text}
	}
	return nil
}

// AppendDestination writes the destination of a message. echo may be nil.
func (d *Dialect) AppendDestination(dst []byte, echo *Echo, kind semantics.Kind, name []byte) []byte {
	switch {
	case echo == nil:
		dst = append(dst, kind.Prefix()...)
	case echo.whole != "":
		return append(dst, echo.whole...)
	default:
		dst = append(dst, echo.prefix...)
		if key, ok := bytes.CutPrefix(name, []byte(echo.exchange)); ok && echo.exchange != "" {
			if name = bytes.TrimPrefix(key, []byte(".")); len(key) > 0 {
				dst = append(dst, '/')
			}
		}
	}
	if d.EscapesSlash && bytes.IndexByte(name, '/') >= 0 {
		name = bytes.ReplaceAll(name, []byte("/"), []byte("%2F"))
	}
	return append(dst, name...)
}

// AppendReplyTo writes a stored reply address.
func (d *Dialect) AppendReplyTo(dst, stored []byte) []byte {
	if name, ok := bytes.CutPrefix(stored, []byte(semantics.TempQueue.Prefix())); ok {
		return append(append(dst, d.ReplyQueuePrefix...), name...)
	}
	return append(dst, stored...)
}
