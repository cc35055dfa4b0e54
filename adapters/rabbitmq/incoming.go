package rabbitmq

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/adapters/internal/envelope"
	"jmsgate/semantics"
	"jmsgate/semantics/sized"
)

// identity recognises a message when the broker delivers it again, under another tag.
type identity [16]byte

func identityOf(m *semantics.Message) identity {
	var sum [sha256.Size]byte
	hash := sha256.New()
	hash.Write(m.Head())
	hash.Write(m.Body())
	return identity(hash.Sum(sum[:0]))
}

// decode gives nil for a message that no client may see.
func (s *store) decode(d *amqp.Delivery, draft *semantics.Draft) (m *semantics.Message, ambiguous bool) {
	destination := s.name
	if s.name.Kind == semantics.Private && d.Exchange == "" {
		if m := decodePrivate(d); m != nil {
			m.Unpack(draft)
			return m, draft.AmbiguousID
		}
	} else if s.name.Kind == semantics.Private {
		if strings.HasPrefix(d.RoutingKey, s.backend.options.Prefix) {
			return nil, false
		}
		var bound binding
		if c := s.collects.Load(); c != nil {
			bound = c.binding
		}
		destination = bound.destination(d.RoutingKey)
	}
	m = decodePublic(d, destination, draft)
	return m, draft.AmbiguousID
}

func decodePrivate(d *amqp.Delivery) *semantics.Message {
	head, found := d.Headers[headHeader].([]byte)
	body := d.Body
	if found && len(head) == 0 {
		head, body = sized.Cut(body)
	}
	m, err := semantics.DecodeMessage(head, body)
	if err != nil || !m.HasBody() {
		return nil
	}
	return m
}

// decodePublic reads a message with a damaged envelope as a native one. Every delivery
// of a message gives the same result.
func decodePublic(d *amqp.Delivery, at semantics.Destination, draft *semantics.Draft) *semantics.Message {
	sealed, _ := d.Headers[envelope.Header].(string)
	if sealed == "" || envelope.Open([]byte(sealed), draft) != nil || draft.BodyKind > semantics.ObjectBody {
		describeNative(d, draft)
	}
	if draft.BodyKind == semantics.TextBody && !utf8.Valid(d.Body) {
		draft.BodyKind = semantics.BytesBody
	}
	draft.DestinationKind, draft.DestinationName, draft.Body = at.Kind, []byte(at.Name), d.Body
	fill(&draft.ID, d.MessageId)
	fill(&draft.CorrelationID, d.CorrelationId)
	fill(&draft.Type, d.Type)
	fill(&draft.ContentType, d.ContentType)
	addHeaders(d, draft)
	if draft.ID == nil {
		id := identityOf(draft.Message())
		draft.ID, draft.AmbiguousID = hex.AppendEncode([]byte("ID:rabbitmq-"), id[:]), true
	}
	return draft.Message()
}

func fill(field *[]byte, text string) {
	if *field == nil && text != "" {
		*field = []byte(text)
	}
}

func describeNative(d *amqp.Delivery, draft *semantics.Draft) {
	draft.Reset()
	draft.Persistent = d.DeliveryMode != amqp.Transient
	draft.Priority = semantics.DefaultPriority
	if d.Priority > 0 { // amqp091-go cannot tell 0 from none
		draft.Priority = min(d.Priority, semantics.MaxPriority)
	} else if priority, found := d.Headers[priorityHeader].(int32); found {
		draft.Priority = uint8(max(0, min(priority, semantics.MaxPriority)))
	}
	if !d.Timestamp.IsZero() {
		draft.Timestamp = d.Timestamp.UnixMilli()
	}
	draft.BodyKind = semantics.BytesBody
	if semantics.IsTextual([]byte(d.ContentType)) {
		draft.BodyKind = semantics.TextBody
	}
	if d.ReplyTo != "" && !strings.HasPrefix(d.ReplyTo, "/") {
		fill(&draft.ReplyTo, semantics.Queue.Prefix()+d.ReplyTo)
	}
	fill(&draft.ReplyTo, d.ReplyTo)
}

func addHeaders(d *amqp.Delivery, draft *semantics.Draft) {
	carried := len(draft.Properties)
	for name, value := range d.Headers {
		if isPlainName(name) && !envelope.Carries(draft.Properties[:carried], name) {
			draft.Properties = append(draft.Properties, propertyOf(name, value))
		}
	}
	for _, basic := range [...][2]string{{contentEncoding, d.ContentEncoding}, {"JMSXAppID", d.AppId}, {"JMSXUserID", d.UserId}} {
		if name, text := basic[0], basic[1]; text != "" && !envelope.Carries(draft.Properties, name) {
			draft.Properties = append(draft.Properties, propertyOf(name, text))
		}
	}
	slices.SortFunc(draft.Properties[carried:], func(a, b semantics.Property) int { return slices.Compare(a.Name, b.Name) })
}
