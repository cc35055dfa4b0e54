package fetch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
)

// patience bounds the wait for expected records, which an open transaction before
// them may hold back for minutes.
const patience = time.Second

// Extent is what is known of a log.
type Extent struct {
	// Start is the first offset that Kafka still has, and End the first that is not stable.
	Start, End int64
	// Replaced says that the log is no more: its topic was made again, or it was
	// Truncated, and has lost records at its end.
	Replaced, Truncated bool
}

// Log is a partition that is in use. Its state is under the reader's lock.
type Log struct {
	Partition
	reader   *Reader
	since    time.Time  // when it came into use
	fetching sync.Mutex // so that readers at one offset share a fetch

	extent    Extent
	expected  int64
	excused   bool // the wait for expected records ran out, and the end has not moved since
	listeners []*Use
	changed   chan struct{} // closed when the extent changes; nil while no one waits
	chunks    []*Chunk      // by offset
	unread    int           // bytes that the tail has cached in vain so far
	tail      *tail
	restUntil time.Time
	own       streak
	failure   error
}

// Use is one reader's hold on a log.
type Use struct {
	*Log
	grown func()
}

// Use starts to follow the end of a partition. grown must not block.
func (r *Reader) Use(p Partition, grown func()) *Use {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := r.logs[p]
	if l == nil {
		l = &Log{Partition: p, reader: r, since: time.Now(), extent: Extent{End: -1}}
		r.logs[p] = l
	}
	u := &Use{l, grown}
	l.listeners = append(slices.Clip(l.listeners), u)
	l.seat()
	return u
}

// Release ends the hold. A second call does nothing.
func (u *Use) Release() {
	r := u.reader
	r.mu.Lock()
	defer r.mu.Unlock()
	u.listeners = slices.DeleteFunc(slices.Clone(u.listeners), func(other *Use) bool { return other == u })
	if len(u.listeners) == 0 && r.logs[u.Partition] == u.Log {
		delete(r.logs, u.Partition)
		r.cache.dropAll(u.Log)
		u.seat()
	}
}

// Extent returns what is known now. End is -1 before the first answer.
func (l *Log) Extent() Extent {
	l.reader.mu.Lock()
	defer l.reader.mu.Unlock()
	return l.extent
}

// Expect says that the log reaches end.
func (l *Log) Expect(end int64) {
	l.reader.mu.Lock()
	defer l.reader.mu.Unlock()
	l.expected = max(l.expected, end)
}

// Forget drops what is cached.
func (l *Log) Forget() {
	l.reader.mu.Lock()
	defer l.reader.mu.Unlock()
	l.reader.cache.dropAll(l)
}

// Has reports whether there is something at or after offset, or soon will be.
func (l *Log) Has(offset int64) bool {
	l.reader.mu.Lock()
	defer l.reader.mu.Unlock()
	return offset < l.extent.End || l.awaits(offset)
}

// Withholds reports whether the log has never answered, or is expected to reach past offset.
func (l *Log) Withholds(offset int64) bool {
	l.reader.mu.Lock()
	defer l.reader.mu.Unlock()
	return l.extent.End < 0 || offset < l.expected
}

func (l *Log) awaits(offset int64) bool {
	return !l.excused && l.failure == nil && (l.extent.End < 0 || offset < l.expected)
}

// Read returns a chunk that covers offset, or nil if there is none yet.
func (l *Log) Read(ctx context.Context, offset int64) (*Chunk, error) {
	if !l.await(ctx, offset) {
		return nil, ctx.Err()
	}
	if chunk, _, _ := l.cached(offset); chunk != nil {
		return chunk, nil
	}
	l.fetching.Lock()
	defer l.fetching.Unlock()
	chunk, leader, err := l.cached(offset)
	if chunk != nil || err != nil {
		return chunk, err
	}
	if chunk, err = l.fetch(ctx, leader, offset); err != nil {
		return nil, fmt.Errorf("reading partition %d of topic %s: %w", l.Number, l.Topic, err)
	}
	return chunk, nil
}

// await reports whether offset is stable, after a wait if it is expected to be.
func (l *Log) await(ctx context.Context, offset int64) bool {
	l.reader.mu.Lock()
	defer l.reader.mu.Unlock()
	for offset >= l.extent.End && l.awaits(offset) && ctx.Err() == nil {
		if l.changed == nil {
			l.changed = make(chan struct{})
		}
		changed, end, tired := l.changed, l.extent.End, false
		l.reader.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		case <-time.After(patience):
			tired = true
		}
		l.reader.mu.Lock()
		if tired && end == l.extent.End {
			l.excused = true
		}
	}
	return offset < l.extent.End
}

var errNoLeader = errors.New("the partition has no leader")

func (l *Log) cached(offset int64) (chunk *Chunk, leader int32, err error) {
	l.reader.mu.Lock()
	defer l.reader.mu.Unlock()
	switch chunk = l.reader.cache.find(l, offset); {
	case chunk != nil:
		return chunk, 0, nil
	case offset < l.extent.Start:
		return &Chunk{From: offset, Next: l.extent.Start, Expired: true}, 0, nil
	case l.tail == nil:
		return nil, 0, errNoLeader
	}
	return nil, l.tail.leader, nil
}

// announce wakes those who wait, and returns those to call once the lock is free.
func (l *Log) announce() []*Use {
	if l.changed != nil {
		close(l.changed)
		l.changed = nil
	}
	return l.listeners
}

// Forbidden reports whether the cluster has refused to let us read the log.
func (l *Log) Forbidden() bool {
	l.reader.mu.Lock()
	defer l.reader.mu.Unlock()
	return errors.Is(l.failure, kerr.TopicAuthorizationFailed)
}
