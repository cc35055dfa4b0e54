package fetch

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
)

// settle acts on the answer to a poll, whose records came to total bytes.
func (w *want) settle(err error, total int) {
	var chunk *Chunk
	if err == nil && w.answer != nil && w.maxBytes == 1 {
		err = kerr.ErrorForCode(w.answer.ErrorCode)
	} else if err == nil {
		chunk, err = w.decode(w.answer != nil && 2*len(w.answer.RecordBatches) >= total)
	}
	switch {
	case errors.Is(err, kerr.OffsetOutOfRange):
		w.log.remeasure(w.offset)
	case err != nil:
		w.log.fail(err)
	default:
		// The tail goes on at the stable end. What one fetch did not bring is fetched on demand.
		w.log.advance(w.answer.LogStartOffset, w.answer.LastStableOffset, chunk)
	}
}

func (l *Log) advance(start, end int64, chunk *Chunk) {
	r := l.reader
	r.mu.Lock()
	var tell []*Use
	if chunk != nil {
		chunk.unread, end = true, max(end, chunk.Next)
		r.cache.add(chunk)
	}
	if end > l.extent.End || l.failure != nil {
		l.extent.End, l.excused, l.failure = max(end, l.extent.End), false, nil
		tell = l.announce()
	}
	l.extent.Start = max(l.extent.Start, start)
	r.mu.Unlock()
	for _, u := range tell {
		u.grown()
	}
}

// fail rests the log, as an error in one partition ends a long poll for all.
func (l *Log) fail(err error) {
	r := l.reader
	r.mu.Lock()
	defer r.mu.Unlock()
	rest := min(RetryPause, time.Since(l.since)) // a new partition's leader is soon ready
	if !Passing(err) {
		if rest = refreshInterval; l.failure == nil {
			r.log.Warn("cannot read a Kafka topic", "topic", l.Topic, "partition", l.Number, "error", err)
		}
	}
	l.restUntil = time.Now().Add(rest)
	// A new partition's leader may not have heard of it yet, so its readers wait on.
	if l.extent.End >= 0 || !Passing(err) {
		l.failure = err
		l.announce()
	}
	Signal(r.refreshSoon)
}

// remeasure finds out why the end was out of range: retention has overtaken it, or
// the log has lost records, as an unreplicated one can in a power cut.
func (l *Log) remeasure(offset int64) {
	r := l.reader
	ctx, cancel := context.WithTimeout(r.ctx, patience)
	defer cancel()
	if expired, _ := l.expiredFrom(ctx, offset); expired != nil {
		l.advance(expired.Next, expired.Next, nil)
		return
	}
	ends, err := r.Offsets(ctx, Latest, l.Partition)
	if end, ok := ends[l.Partition]; err != nil || !ok || end >= offset {
		l.fail(kerr.OffsetNotAvailable)
		return
	}
	r.log.Error("a Kafka partition has lost records at its end", "topic", l.Topic, "partition", l.Number, "had", offset, "has", ends[l.Partition])
	r.mu.Lock()
	l.extent.Replaced, l.extent.Truncated, l.failure = true, true, kerr.OffsetOutOfRange
	if l.tail != nil {
		delete(l.tail.logs, l)
	}
	if r.logs[l.Partition] == l {
		delete(r.logs, l.Partition)
	}
	r.cache.dropAll(l)
	tell := l.announce()
	r.mu.Unlock()
	for _, u := range tell {
		u.grown()
	}
}
