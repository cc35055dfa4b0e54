package semantics

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"jmsgate/semantics/selector"
	"jmsgate/semantics/sized"
)

// DefaultPriority is that of a message whose sender names none (§3.4.10).
const DefaultPriority = 4

// MaxPriority is the highest priority.
const MaxPriority = 9

// Draft is a message with its parts laid out, for building or reading one. Its
// slices are borrowed, and a nil header is absent. Times are epoch milliseconds.
type Draft struct {
	DestinationKind Kind
	DestinationName []byte

	ID            []byte
	CorrelationID []byte
	ReplyTo       []byte
	Type          []byte
	ContentType   []byte

	// AmbiguousID says that another message may have the same ID, as when an adapter
	// derives it from the content of a native message that has none.
	AmbiguousID bool

	Persistent   bool
	Priority     uint8
	Timestamp    int64
	Expiration   int64
	DeliveryTime int64
	// AudienceWhenDue gives a delayed topic message to the subscriptions that exist
	// when it is due, and not to those that existed when it was sent.
	AudienceWhenDue bool

	Properties []Property
	BodyKind   BodyKind
	Body       []byte

	// Original is for a front end that must give the message back exactly as it came.
	// Nothing else reads it. It begins with a format version of that front end's.
	Original []byte

	// DedupeID and Repeat are for Send alone, and Unpack leaves them empty.
	DedupeID []byte
	Repeat   Repeat

	deadLetter bool
	schedule   []byte
	series     []byte
	// origin tells a topic's no-local subscribers who sent the message.
	origin []byte
}

// Property is a named, typed value that an application attached (§3.5).
type Property struct {
	Name  []byte
	Value selector.Value
}

// SetProperty replaces the property of that name, or adds it.
func (d *Draft) SetProperty(name string, value selector.Value) {
	d.DropProperty(name)
	d.Properties = append(d.Properties, Property{[]byte(name), value})
}

// DropProperty removes the property of that name, if there is one.
func (d *Draft) DropProperty(name string) {
	d.Properties = slices.DeleteFunc(d.Properties, func(p Property) bool { return string(p.Name) == name })
}

// Reset empties the draft, and keeps its room for properties.
func (d *Draft) Reset() { *d = Draft{Properties: emptied(d.Properties)} }

// fields lists the variable-length headers by their stored tag.
func (d *Draft) fields() [fieldCount]*[]byte {
	return [fieldCount]*[]byte{
		fieldID:            &d.ID,
		fieldDestination:   &d.DestinationName,
		fieldCorrelationID: &d.CorrelationID,
		fieldReplyTo:       &d.ReplyTo,
		fieldType:          &d.Type,
		fieldContentType:   &d.ContentType,
		fieldSchedule:      &d.schedule,
		fieldOriginal:      &d.Original,
		fieldOrigin:        &d.origin,
		fieldSeries:        &d.series,
	}
}

// Message encodes the draft. The result shares no memory with it.
func (d *Draft) Message() *Message {
	room := d.headSize()
	if len(d.Body) < largeBody { // append spares a larger one the zeroing of its room
		room += len(d.Body)
	}
	head := d.AppendHead(make([]byte, 0, room))
	whole := append(head, d.Body...)
	return &Message{head: whole[:len(head):len(head)], body: slices.Clip(whole[len(head):])}
}

// headSize is what AppendHead appends.
func (d *Draft) headSize() int {
	size := atFields + 1
	for _, field := range d.fields() {
		if field != nil && *field != nil {
			size += 1 + withLength(*field)
		}
	}
	for i := range d.Properties {
		p := &d.Properties[i]
		if size += withLength(p.Name) + 1; holdsText(p.Value.Kind) {
			size += withLength(p.Value.Text)
		} else {
			size += 8
		}
	}
	return size
}

// withLength is what sized.Append appends.
func withLength(value []byte) int { return (bits.Len(uint(len(value))|1)+6)/7 + len(value) }

// AppendHead appends what Message would give as the Head.
func (d *Draft) AppendHead(dst []byte) []byte {
	var flags byte
	if d.Persistent {
		flags |= flagPersistent
	}
	if d.deadLetter {
		flags |= flagDeadLetter
	}
	if d.AudienceWhenDue {
		flags |= flagAudienceWhenDue
	}
	if d.AmbiguousID {
		flags |= flagAmbiguousID
	}
	start := len(dst)
	dst = append(dst, headVersion, flags, d.Priority, byte(d.BodyKind), byte(d.DestinationKind))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(d.Body)))
	dst = binary.LittleEndian.AppendUint64(dst, uint64(d.Timestamp))
	dst = binary.LittleEndian.AppendUint64(dst, uint64(d.Expiration))
	dst = binary.LittleEndian.AppendUint64(dst, uint64(d.DeliveryTime))
	for tag, field := range d.fields() {
		if field != nil && *field != nil {
			dst = sized.Append(append(dst, byte(tag)), *field)
		}
	}
	dst = append(dst, fieldEnd)
	for i := range d.Properties {
		p := &d.Properties[i]
		dst = appendProperty(dst, p)
		if string(p.Name) == PropertyGroupID && (len(p.Value.Text) > 0 || !holdsText(p.Value.Kind) && p.Value.Kind != selector.Null) {
			dst[start+atFlags] |= flagGrouped
		}
	}
	return dst
}

// Unpack lays the message out in d, which then borrows the message's memory.
func (m *Message) Unpack(d *Draft) {
	for p := range m.UnpackHeaders(d).All {
		d.Properties = append(d.Properties, p)
	}
}

// UnpackHeaders is Unpack for a caller that passes over the properties once, and needs no list of them.
func (m *Message) UnpackHeaders(d *Draft) StoredProperties {
	// Field by field: a literal would be built beside d, and then copied.
	properties := d.Properties[:0]
	*d = Draft{}
	d.DestinationKind, d.Persistent, d.Priority = Kind(m.head[atDestinationKind]), m.Persistent(), m.Priority()
	d.Timestamp, d.Expiration, d.DeliveryTime = m.timeAt(atTimestamp), m.Expiration(), m.deliveryTime()
	d.AmbiguousID, d.AudienceWhenDue, d.deadLetter = m.hasAmbiguousID(), m.audienceWhenDue(), m.isDeadLetter()
	d.Properties, d.BodyKind, d.Body = properties, m.BodyKind(), m.body
	fields := d.fields()
	rest := m.head[atFields:]
	for rest[0] != fieldEnd {
		*fields[rest[0]], rest = sized.Cut(rest[1:])
	}
	return StoredProperties{rest[1:]}
}

// StoredProperties are a message's properties, not yet decoded.
type StoredProperties struct{ encoded []byte }

// All yields them in order.
func (s StoredProperties) All(yield func(Property) bool) {
	for rest := s.encoded; len(rest) > 0; {
		var p Property
		if p, rest = cutProperty(rest); !yield(p) {
			return
		}
	}
}
