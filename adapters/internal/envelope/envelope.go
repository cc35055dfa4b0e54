// Package envelope is the one header in which a message on Kafka or RabbitMQ
// carries what plain text would lose: its JMS headers, body kind and property
// types. The body and the properties stay plain for native readers.
package envelope

import (
	"encoding/base64"
	"fmt"
	"slices"

	"jmsgate/semantics"
)

// Header is the name of the header. Its value is a message head, which begins with
// its format version, in base64.
const Header = "jmsgate-envelope"

// Append appends the envelope of a message. It has the properties for which carry
// is true: those that have a type, and those that cannot be native headers.
func Append(dst []byte, message semantics.Draft, carry func(semantics.Property) bool) []byte {
	var carried []semantics.Property
	for _, p := range message.Properties {
		if carry(p) {
			carried = append(carried, p)
		}
	}
	message.Properties, message.Body = carried, nil
	var room [256]byte
	return base64.RawStdEncoding.AppendEncode(dst, message.AppendHead(room[:0]))
}

// Open fills d from an envelope. The caller adds the body, and each native header
// that is not yet a property.
func Open(value []byte, d *semantics.Draft) error {
	head, err := base64.RawStdEncoding.AppendDecode(nil, value)
	if err != nil {
		return fmt.Errorf("the %s header: %w", Header, err)
	}
	m, err := semantics.DecodeMessage(head, nil)
	if err != nil {
		return fmt.Errorf("the %s header: %w", Header, err)
	}
	m.Unpack(d)
	return nil
}

// Carries reports whether one of the properties has that name.
func Carries(properties []semantics.Property, name string) bool {
	return slices.ContainsFunc(properties, func(p semantics.Property) bool { return string(p.Name) == name })
}
