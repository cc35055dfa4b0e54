package message

import (
	"slices"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/semantics"
)

// Kinds are the kinds of destination, by their number in an annotation.
var Kinds = [...]semantics.Kind{semantics.Queue, semantics.Topic, semantics.TempQueue, semantics.TempTopic}

// addressPrefix is empty unless the destination is temporary. That one's address has to say
// so itself, since a client that is not JMS replies to it with nothing else.
func addressPrefix(kind semantics.Kind) string {
	if kind.IsTemporary() {
		return kind.Prefix()
	}
	return ""
}

// Address is how AMQP clients know a destination.
func Address(d semantics.Destination) []byte { return []byte(addressPrefix(d.Kind) + d.Name) }

func appendAddress(out []byte, kind semantics.Kind, name []byte) []byte {
	prefix := addressPrefix(kind)
	return append(append(codec.AppendLength(out, codec.String8, len(prefix)+len(name)), prefix...), name...)
}

// splitReplyTo takes any other spelling for a queue's name. A reply to that is read as the spelling says.
func splitReplyTo(text []byte) (kind semantics.Kind, address []byte) {
	for _, kind := range Kinds {
		if prefix := kind.Prefix(); hasPrefix(text, prefix) {
			return kind, text[len(prefix)-len(addressPrefix(kind)):]
		}
	}
	return semantics.Queue, text
}

func kindNumber(kind semantics.Kind) int { return max(0, slices.Index(Kinds[:], kind)) }
