package semantics

import (
	"encoding/binary"
	"errors"
	"fmt"

	"jmsgate/semantics/selector"
	"jmsgate/semantics/sized"
)

const headVersion = 1

// Offsets in the fixed part of a head.
const (
	atVersion         = 0
	atFlags           = 1
	atPriority        = 2
	atBodyKind        = 3
	atDestinationKind = 4
	atBodySize        = 5
	atTimestamp       = 9
	atExpiration      = 17
	atDeliveryTime    = 25
	atFields          = 33
)

const (
	flagPersistent      = 1 << 0
	flagDeadLetter      = 1 << 1
	flagAudienceWhenDue = 1 << 2
	flagAmbiguousID     = 1 << 3
	flagGrouped         = 1 << 4
)

// Tags of the variable-length headers, which follow the fixed part.
const (
	fieldEnd           = 0
	fieldID            = 1
	fieldDestination   = 2
	fieldCorrelationID = 3
	fieldReplyTo       = 4
	fieldType          = 5
	fieldContentType   = 6
	fieldSchedule      = 7
	fieldOriginal      = 8
	fieldOrigin        = 9
	fieldSeries        = 10
	fieldCount         = 11
)

var errDamagedHead = errors.New("the head of a stored message is damaged")

// DecodeMessage checks a stored head, and makes a message that shares its memory.
// body is nil if it has not been loaded.
func DecodeMessage(head, body []byte) (*Message, error) {
	if len(head) > atVersion && head[atVersion] != headVersion {
		return nil, fmt.Errorf("a stored message has format version %d, and this release reads %d", head[atVersion], headVersion)
	}
	m := &Message{head: head, body: body}
	if len(head) <= atFields || m.Priority() > MaxPriority || body != nil && !m.HasBody() {
		return nil, errDamagedHead
	}
	rest := head[atFields:]
	for len(rest) > 0 && rest[0] != fieldEnd && rest[0] < fieldCount {
		_, rest = sized.Cut(rest[1:])
	}
	if len(rest) == 0 || rest[0] != fieldEnd {
		return nil, errDamagedHead
	}
	for rest = rest[1:]; len(rest) > 0; {
		_, rest = cutProperty(rest)
	}
	if rest == nil {
		return nil, errDamagedHead
	}
	return m, nil
}

func (m *Message) field(tag byte) []byte {
	for rest := m.head[atFields:]; rest[0] != fieldEnd; {
		found := rest[0] == tag
		var value []byte
		if value, rest = sized.Cut(rest[1:]); found {
			return value
		}
	}
	return nil
}

func (m *Message) property(name string) selector.Value {
	rest := m.head[atFields:]
	for rest[0] != fieldEnd {
		_, rest = sized.Cut(rest[1:])
	}
	for rest = rest[1:]; len(rest) > 0; {
		var property Property
		if property, rest = cutProperty(rest); string(property.Name) == name {
			return property.Value
		}
	}
	return selector.Value{}
}

func holdsText(kind selector.Kind) bool { return kind == selector.String || kind == selector.Untyped }

func appendProperty(dst []byte, p *Property) []byte {
	dst = append(sized.Append(dst, p.Name), byte(p.Value.Kind))
	if holdsText(p.Value.Kind) {
		return sized.Append(dst, p.Value.Text)
	}
	return binary.LittleEndian.AppendUint64(dst, p.Value.Bits)
}

// cutProperty returns a nil rest if the input is damaged.
func cutProperty(b []byte) (p Property, rest []byte) {
	if p.Name, rest = sized.Cut(b); len(rest) == 0 {
		return p, nil
	}
	p.Value.Kind, rest = selector.Kind(rest[0]), rest[1:]
	switch {
	case holdsText(p.Value.Kind):
		p.Value.Text, rest = sized.Cut(rest)
		return p, rest
	case p.Value.Kind > selector.Untyped || len(rest) < 8:
		return p, nil
	}
	p.Value.Bits = binary.LittleEndian.Uint64(rest)
	return p, rest[8:]
}
