package fetch

import (
	"container/list"
	"slices"
	"sort"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	cacheBytes = 48 << 20
	// leastChunks are kept whatever their size, so that a huge batch is not fetched for each of its records.
	leastChunks    = 2
	chunksPerLog   = 1024
	chunkOverhead  = 256
	recordOverhead = 384
)

// Chunk is a stretch of a log. An offset in it without a record was a marker, or
// was aborted or compacted away. Readers do not change it.
type Chunk struct {
	From, Next int64
	Records    []*kgo.Record
	// Expired says that the stretch is before the start of the log.
	Expired bool

	log    *Log
	size   int
	unread bool
	place  *list.Element
}

// Since returns the records at or after offset.
func (c *Chunk) Since(offset int64) []*kgo.Record {
	return c.Records[sort.Search(len(c.Records), func(i int) bool { return c.Records[i].Offset >= offset }):]
}

// At returns the record at offset, or nil.
func (c *Chunk) At(offset int64) *kgo.Record {
	if records := c.Since(offset); len(records) > 0 && records[0].Offset == offset {
		return records[0]
	}
	return nil
}

// cache keeps the chunks that were used last. No chunk lies within another.
type cache struct {
	byAge list.List
	size  int
}

func (c *cache) find(l *Log, offset int64) *Chunk {
	i := sort.Search(len(l.chunks), func(i int) bool { return l.chunks[i].Next > offset })
	if i == len(l.chunks) || l.chunks[i].From > offset {
		return nil
	}
	chunk := l.chunks[i]
	c.byAge.MoveToBack(chunk.place)
	chunk.markRead()
	return chunk
}

func (c *Chunk) markRead() {
	if c.unread {
		c.unread, c.log.unread = false, c.log.unread-c.size
	}
}

func (c *cache) add(chunk *Chunk) {
	l := chunk.log
	i := sort.Search(len(l.chunks), func(i int) bool { return l.chunks[i].From >= chunk.From })
	if len(l.listeners) == 0 || i > 0 && l.chunks[i-1].Next >= chunk.Next {
		return
	}
	for i < len(l.chunks) && l.chunks[i].Next <= chunk.Next {
		c.drop(l.chunks[i])
	}
	l.chunks = slices.Insert(l.chunks, i, chunk)
	chunk.place, c.size = c.byAge.PushBack(chunk), c.size+chunk.size
	if chunk.unread {
		l.unread += chunk.size
	}
	if len(l.chunks) > chunksPerLog {
		c.drop(l.chunks[min(1, max(0, 1-i))]) // the lowest but the new one
	}
	for c.size > cacheBytes && c.byAge.Len() > leastChunks {
		c.drop(c.byAge.Front().Value.(*Chunk))
	}
}

func (c *cache) drop(chunk *Chunk) {
	i := slices.Index(chunk.log.chunks, chunk)
	chunk.log.chunks = slices.Delete(chunk.log.chunks, i, i+1)
	chunk.markRead()
	c.byAge.Remove(chunk.place)
	c.size -= chunk.size
}

func (c *cache) dropAll(l *Log) {
	for len(l.chunks) > 0 {
		c.drop(l.chunks[0])
	}
}
