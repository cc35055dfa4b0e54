package bridge

import (
	"errors"
	"fmt"
	"strconv"

	"jmsgate/gateway/amqp/message"
	"jmsgate/gateway/dialect"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

// Edit changes one header of a message.
type Edit struct {
	// said is how the config gave it.
	said  string
	apply change
}

type change func(*semantics.Draft)

var errFixedHeader = errors.New("a bridge cannot change this header; it can change properties, " +
	"correlation-id, reply-to, type, content-type and priority, set persistent, and drop expires")

func roleOf(name string) dialect.Role {
	if spelling := dialect.OnSend[name]; spelling != nil && (spelling.Role != dialect.Resent || !spelling.PassedOn) {
		return spelling.Role
	}
	return dialect.Property
}

// textHeaders are those that hold any text.
var textHeaders = map[dialect.Role]func(*semantics.Draft) *[]byte{
	dialect.CorrelationID: func(d *semantics.Draft) *[]byte { return &d.CorrelationID },
	dialect.ReplyTo:       func(d *semantics.Draft) *[]byte { return &d.ReplyTo },
	dialect.MessageType:   func(d *semantics.Draft) *[]byte { return &d.Type },
	dialect.ContentType:   func(d *semantics.Draft) *[]byte { return &d.ContentType },
}

// forAllProtocols has a change show to AMQP consumers too, who otherwise get what the sender encoded.
func forAllProtocols(name string, apply change) change {
	field, has := message.FieldOf(roleOf(name), name)
	if !has {
		return apply
	}
	return func(d *semantics.Draft) {
		apply(d)
		field.Overrule(d)
	}
}

// SetHeader makes the edit that sets a header, which is named as in STOMP.
func SetHeader(name, text string) (Edit, error) {
	apply, err := setting(name, text)
	return Edit{fmt.Sprintf("set %q %q", name, text), forAllProtocols(name, apply)}, err
}

func setting(name, text string) (change, error) {
	value := []byte(text)
	switch role := roleOf(name); {
	case textHeaders[role] != nil:
		field := textHeaders[role]
		return func(d *semantics.Draft) { *field(d) = value }, nil
	case role == dialect.Priority:
		level, err := strconv.ParseUint(text, 10, 8)
		if err != nil || level > semantics.MaxPriority {
			return nil, errors.New("expected a whole number from 0 to 9")
		}
		return func(d *semantics.Draft) { d.Priority = uint8(level) }, nil
	case role == dialect.Persistent:
		persistent, err := strconv.ParseBool(text)
		if err != nil {
			return nil, errors.New("expected true or false")
		}
		return func(d *semantics.Draft) { d.Persistent = persistent }, nil
	case role != dialect.Property || name == propertyBridged || name == "":
		return nil, errFixedHeader
	}
	return func(d *semantics.Draft) { d.SetProperty(name, selector.UntypedValue(value)) }, nil
}

// DropHeader makes the edit that leaves a message as if its sender had not given a header.
func DropHeader(name string) (Edit, error) {
	apply, err := dropping(name)
	return Edit{"drop " + name, forAllProtocols(name, apply)}, err
}

func dropping(name string) (change, error) {
	switch role := roleOf(name); {
	case textHeaders[role] != nil:
		field := textHeaders[role]
		return func(d *semantics.Draft) { *field(d) = nil }, nil
	case role == dialect.Priority:
		return func(d *semantics.Draft) { d.Priority = semantics.DefaultPriority }, nil
	case role == dialect.ExpiresAt, role == dialect.ExpiresAfter:
		return func(d *semantics.Draft) { d.Expiration = 0 }, nil
	case role != dialect.Property && role != dialect.DedupeID && role != dialect.Transformation || name == propertyBridged:
		return nil, errFixedHeader
	}
	return func(d *semantics.Draft) { d.DropProperty(name) }, nil
}
