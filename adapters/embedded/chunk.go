package embedded

import (
	"bytes"

	"github.com/cockroachdb/pebble/v2"

	"jmsgate/adapters/internal/cursor"
	"jmsgate/semantics"
	"jmsgate/semantics/sized"
)

// A key for each message would cost more than the rest of its way through the
// gateway, so the messages that one commit adds to one store share keys.
const chunkSize = 32 * kib

// chunk is messages at consecutive positions.
type chunk struct {
	first    uint64
	messages []packed
}

// packed is a message in a chunk. If bodyID is not 0, the body has keys of its own.
type packed struct {
	bodyID     uint64
	head, body []byte
}

func (c *chunk) end() uint64 { return c.first + uint64(len(c.messages)) }

func packedSize(entry *semantics.Entry) int {
	size := numberSize(entry.Token) + sizedSize(entry.Message.Head())
	if entry.Token == 0 {
		size += sizedSize(entry.Message.Body())
	}
	return size
}

// nextChunk says how many of the entries go in one chunk, and its size. A chunk
// never crosses a page of the cursor, so a page that is done can be deleted.
func nextChunk(entries []semantics.Entry) (count, size int) {
	roomInPage := cursor.PageSize - int(entries[0].Position%cursor.PageSize)
	for count < min(len(entries), roomInPage) {
		grown := size + packedSize(&entries[count])
		if grown > chunkSize && count > 0 {
			break
		}
		count, size = count+1, grown
	}
	return count, size
}

func appendChunk(dst []byte, entries []semantics.Entry) []byte {
	for i := range entries {
		entry := &entries[i]
		dst = sized.Append(appendNumbers(dst, entry.Token), entry.Message.Head())
		if entry.Token == 0 {
			dst = sized.Append(dst, entry.Message.Body())
		}
	}
	return dst
}

// parse replaces the chunk's messages with ones that share the memory of value.
func (c *chunk) parse(last uint64, value []byte) error {
	c.messages = c.messages[:0]
	p := parser{rest: value}
	for p.more() {
		message := packed{bodyID: p.number(), head: p.sized()}
		if message.bodyID == 0 {
			message.body = p.sized()
		}
		c.messages = append(c.messages, message)
	}
	count := uint64(len(c.messages))
	if count == 0 || count > last%cursor.PageSize+1 {
		return errDamaged
	}
	c.first = last + 1 - count
	return p.finish()
}

// readFrom copies the chunk that the iterator is at.
func (c *chunk) readFrom(iterator *pebble.Iterator) error {
	_, last, err := parseKey(iterator.Key())
	if err != nil {
		return err
	}
	value, err := iterator.ValueAndErr()
	if err != nil {
		return err
	}
	return c.parse(last, bytes.Clone(value))
}
