package message

import (
	"bytes"

	"jmsgate/gateway/amqp/codec"
)

// MaxHeadSize bounds all of a message but its body.
const MaxHeadSize = 1 << 20

// section is empty if the message has none.
type section struct {
	whole codec.Value
	value codec.Value
}

// opening is the descriptor and the format code that follows it.
func (s section) opening() []byte { return s.whole[:len(s.whole)-len(s.value)+1] }

// sections are a message, split up.
type sections struct {
	byDescriptor [codec.Footer - codec.Header + 1]section
	// body has bodyCount sections, all of the kind bodyKind. byDescriptor has the first.
	body      []byte
	bodyCount int
	bodyKind  codec.Descriptor
}

func (s *sections) get(d codec.Descriptor) section { return s.byDescriptor[d-codec.Header] }

func (s *sections) split(payload []byte) error {
	*s = sections{}
	var previous codec.Descriptor
	for rest := payload; len(rest) > 0; {
		whole, after, err := codec.Cut(rest)
		if err != nil {
			return err
		}
		d, value := whole.Described()
		switch isBody := d >= codec.Data && d <= codec.AMQPValue; {
		case d < codec.Header || d > codec.Footer:
			return codec.Malformed("a message has a part that is no section")
		case d == previous && (d == codec.Data || d == codec.Sequence):
			s.body, s.bodyCount = s.body[:len(s.body)+len(whole)], s.bodyCount+1
		case s.get(d).whole != nil || isBody && s.bodyCount > 0:
			return codec.Malformed("a message has the section %#x out of place", d)
		case isBody:
			s.body, s.bodyCount, s.bodyKind = rest[:len(whole)], 1, d
			fallthrough
		default:
			s.byDescriptor[d-codec.Header] = section{whole, value}
		}
		previous, rest = d, after
	}
	if size := len(payload) - len(s.body); size > MaxHeadSize {
		return codec.Malformed("the headers and properties have %d bytes; the limit is %d", size, MaxHeadSize)
	}
	return nil
}

// The canonical openings.
var (
	openProperties  = opening(codec.Properties, codec.List32)
	openApplication = opening(codec.ApplicationProperties, codec.Map8)
	openText        = opening(codec.AMQPValue, codec.String8)
	openData        = opening(codec.Data, codec.Binary8)
)

func opening(d codec.Descriptor, code byte) []byte {
	return append(codec.AppendDescriptor(nil, d), code)
}

// unlessCanonical is the opening of s, or nil if the canonical one gives the same.
func (s section) unlessCanonical(canonical []byte) []byte {
	own := s.opening()
	last := len(own) - 1
	// An 8-bit code widens by itself, but a count takes a little more room in 32 bits.
	const surelyWide = 255 + 3
	widened := s.value.Type() == canonical[len(canonical)-1] && len(s.value.Content()) > surelyWide
	if bytes.Equal(own[:last], canonical[:len(canonical)-1]) && (own[last] == canonical[last] || widened) {
		return nil
	}
	return own
}

// splitOpening gives the parts of the sender's opening, or else of the canonical one.
func splitOpening(own, canonical []byte) (descriptor []byte, code byte) {
	if len(own) == 0 {
		own = canonical
	}
	return own[:len(own)-1], own[len(own)-1]
}
