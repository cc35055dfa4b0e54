package semantics

import "jmsgate/semantics/selector"

var (
	persistentMode    = []byte("PERSISTENT")
	nonPersistentMode = []byte("NON_PERSISTENT")
	durableMode       = []byte("DURABLE")
	nonDurableMode    = []byte("NON_DURABLE")
)

// Field gives a selector the header or property of that name (§3.8.1.1).
func (m *Message) Field(name string) selector.Value {
	switch name {
	case "JMSPriority":
		return selector.Value{Kind: selector.Int, Bits: uint64(m.Priority())}
	case "JMSTimestamp":
		return selector.Value{Kind: selector.Long, Bits: uint64(m.timeAt(atTimestamp))}
	case "JMSMessageID":
		return stringField(m.ID())
	case "JMSCorrelationID":
		return stringField(m.field(fieldCorrelationID))
	case "JMSType":
		return stringField(m.field(fieldType))
	case "JMSDeliveryMode":
		if m.Persistent() {
			return stringField(persistentMode)
		}
		return stringField(nonPersistentMode)
	}
	value := m.property(name)
	if value.Kind != selector.Null {
		return value
	}
	// STOMP users write priority and type as they wrote the header, so type converts as any
	// header would. The others are Artemis's names.
	switch name {
	case "priority", "AMQPriority":
		return m.Field("JMSPriority")
	case "AMQTimestamp":
		return m.Field("JMSTimestamp")
	case "AMQExpiration", "JMSExpiration":
		return selector.Value{Kind: selector.Long, Bits: uint64(m.Expiration())}
	case "AMQDurable":
		if m.Persistent() {
			return stringField(durableMode)
		}
		return stringField(nonDurableMode)
	case "type":
		if text := m.field(fieldType); text != nil {
			return selector.Value{Kind: selector.Untyped, Text: text}
		}
	}
	return value
}

func stringField(text []byte) selector.Value {
	if text == nil {
		return selector.Value{}
	}
	return selector.Value{Kind: selector.String, Text: text}
}
