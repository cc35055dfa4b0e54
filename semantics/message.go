package semantics

import (
	"bytes"
	"encoding/binary"
	"sync/atomic"
)

// BodyKind is the JMS type of a body. Its numbers are stored.
type BodyKind uint8

// The kinds of body (§3.11).
const (
	NoBody     BodyKind = 0
	TextBody   BodyKind = 1
	BytesBody  BodyKind = 2
	MapBody    BodyKind = 3
	StreamBody BodyKind = 4
	ObjectBody BodyKind = 5
)

// Message is an immutable message in its stored form: an encoded head, which
// holds the headers and typed properties, and the body as it was sent. Nothing is
// decoded until it is asked for. docs/storage.md describes the head.
type Message struct {
	head []byte
	body []byte
	// shared is set before anyone else has the message.
	shared bool

	// Rendered lets a front end encode a message once for all who get it.
	Rendered atomic.Pointer[Rendering]
}

// Rendering is a front end's encoding of a message.
type Rendering struct {
	// Format is a value of a type that is the front end's own.
	Format any
	Bytes  []byte
}

// Shared reports whether several subscriptions were given this same value.
func (m *Message) Shared() bool { return m.shared }

// Head is the stored form of all but the body. It begins with its format version.
func (m *Message) Head() []byte { return m.head }

// Body is valid only if HasBody.
func (m *Message) Body() []byte { return m.body }

// BodySize is the length of the body, whether or not it is in memory.
func (m *Message) BodySize() int { return int(binary.LittleEndian.Uint32(m.head[atBodySize:])) }

// HasBody reports whether the body is in memory.
func (m *Message) HasBody() bool { return len(m.body) == m.BodySize() }

// BodyKind is the JMS type of the body.
func (m *Message) BodyKind() BodyKind { return BodyKind(m.head[atBodyKind]) }

// Persistent reports whether the message must survive a crash.
func (m *Message) Persistent() bool { return m.head[atFlags]&flagPersistent != 0 }

// Priority is 0 to 9.
func (m *Message) Priority() uint8 { return m.head[atPriority] }

// Expiration is in epoch milliseconds; 0 is never.
func (m *Message) Expiration() int64 { return m.timeAt(atExpiration) }

// ID is the JMSMessageID.
func (m *Message) ID() []byte { return m.field(fieldID) }

func (m *Message) isDeadLetter() bool    { return m.head[atFlags]&flagDeadLetter != 0 }
func (m *Message) audienceWhenDue() bool { return m.head[atFlags]&flagAudienceWhenDue != 0 }
func (m *Message) hasAmbiguousID() bool  { return m.head[atFlags]&flagAmbiguousID != 0 }
func (m *Message) grouped() bool         { return m.head[atFlags]&flagGrouped != 0 }
func (m *Message) deliveryTime() int64   { return m.timeAt(atDeliveryTime) }

func (m *Message) timeAt(offset int) int64 {
	return int64(binary.LittleEndian.Uint64(m.head[offset:]))
}

func (m *Message) expired(now int64) bool {
	expiration := m.Expiration()
	return expiration != 0 && expiration <= now
}

func (m *Message) destination() Destination {
	return Destination{Kind(m.head[atDestinationKind]), string(m.field(fieldDestination))}
}

// messageOverhead is roughly what a message costs beside its bytes while a queue holds it.
const messageOverhead = 192

// footprint is the memory that the message takes now.
func (m *Message) footprint() int64 { return int64(messageOverhead + len(m.head) + len(m.body)) }

// size is the memory that the message takes with its body.
func (m *Message) size() int64 { return int64(messageOverhead + len(m.head) + m.BodySize()) }

// detached shares no memory with m, so keeping it pins no larger buffer.
func (m *Message) detached() *Message {
	both := append(append(make([]byte, 0, len(m.head)+len(m.body)), m.head...), m.body...)
	return &Message{head: both[:len(m.head):len(m.head)], body: both[len(m.head):]}
}

func (m *Message) withoutBody() *Message         { return &Message{head: bytes.Clone(m.head)} }
func (m *Message) withOwnHead() *Message         { return &Message{head: bytes.Clone(m.head), body: m.body} }
func (m *Message) withBody(body []byte) *Message { return &Message{head: m.head, body: body} }
