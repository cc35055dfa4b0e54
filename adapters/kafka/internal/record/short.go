package record

import (
	"bytes"
	"slices"

	"jmsgate/adapters/internal/envelope"
	"jmsgate/semantics"
)

// shortVersion begins the envelope of a message that its plain headers hold exactly.
// Only the body's kind follows, as a digit. No head in base64 begins so.
const shortVersion = "2:"

func appendShortEnvelope(dst []byte, kind semantics.BodyKind) []byte {
	return append(append(dst, shortVersion...), '0'+byte(kind))
}

func openShortEnvelope(value []byte) (kind semantics.BodyKind, ok bool) {
	digit, ok := bytes.CutPrefix(value, []byte(shortVersion))
	if !ok || len(digit) != 1 {
		return 0, false
	}
	return semantics.BodyKind(digit[0] - '0'), true
}

// isPlain reports whether the short envelope will do for m, which is in the draft.
// It compares whole heads, so a field that it does not know of gets the full one.
func (e *Encoder) isPlain(m *semantics.Message) bool {
	d := &e.draft
	for _, text := range [...][]byte{d.ID, d.CorrelationID, d.ReplyTo, d.Type, d.ContentType} {
		if text != nil && !envelope.IsText(text) {
			return false
		}
	}
	if d.Timestamp < 0 || d.Expiration < 0 || slices.ContainsFunc(d.Properties, needsEnvelope) {
		return false
	}
	plain := semantics.Draft{
		DestinationKind: d.DestinationKind, DestinationName: d.DestinationName,
		ID: d.ID, CorrelationID: d.CorrelationID, ReplyTo: d.ReplyTo, Type: d.Type, ContentType: d.ContentType,
		Persistent: d.Persistent, Priority: d.Priority, Timestamp: d.Timestamp, Expiration: d.Expiration,
		Properties: d.Properties, BodyKind: d.BodyKind, Body: d.Body,
	}
	e.head = plain.AppendHead(e.head[:0])
	return bytes.Equal(e.head, m.Head())
}
