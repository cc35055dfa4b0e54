package kafka

import (
	"context"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/record"
	"jmsgate/semantics"
)

// entryCost is what a message counts towards a Read's budget beside its body.
const entryCost = 128

// Read implements semantics.Source.
func (c *claim) Read(from semantics.Position, maxBytes int) (semantics.Page, error) {
	ctx, cancel := c.store.backend.call()
	defer cancel()
	c.reading.Lock()
	defer c.reading.Unlock()
	page := semantics.Page{Next: from, More: true, Detached: c.store.name.Kind != semantics.Private || c.store.collects()}
	// A bound on the steps keeps a long run of aborted records from holding the call.
	for steps := 0; maxBytes > 0 && steps < 256 && page.More || steps == 0; steps++ {
		if !c.isOpen() {
			return page, c.errEnded()
		}
		s, ok := c.spans.find(page.Next)
		if !ok {
			page.Next = max(page.Next, c.spans.end)
			page.More, page.Partial = c.extend(ctx)
		} else if err := c.readSpan(ctx, s, &page, &maxBytes); err != nil {
			if len(page.Entries) == 0 {
				return page, err
			}
			break
		}
	}
	return page, nil
}

// CatchUp implements semantics.LaggingSource.
func (c *claim) CatchUp() {
	ctx, cancel := c.store.backend.call()
	defer cancel()
	_, _ = c.store.backend.ends(ctx, c.allParts()) // the Read that follows meets the same failure
}

// extend gives positions to the next chunk of one partition, each in its turn. One
// that cannot be read does not hold up the others, and makes their end partial.
func (c *claim) extend(ctx context.Context) (more, partial bool) {
	parts := c.allParts()
	for range parts {
		c.nextPart = (c.nextPart + 1) % len(parts)
		p := parts[c.nextPart]
		c.ledger.mu.Lock()
		from, limit := p.progress.NextPending(p.leased), p.limit
		replaced := c.phase == open && c.replaced(p)
		c.ledger.mu.Unlock()
		if replaced || from >= limit {
			continue
		}
		if !p.log.Has(from) {
			partial = partial || p.log.Withholds(from)
			continue
		}
		if next := p.reach(ctx, from); next > from {
			c.ledger.mu.Lock()
			p.leased = min(next, limit)
			c.spans.add(p, from, p.leased)
			c.ledger.mu.Unlock()
			return true, false
		}
		partial = true
	}
	return false, partial
}

// reach returns the end of the echo or chunk at an offset, or that offset if there is none now.
func (p *part) reach(ctx context.Context, offset int64) int64 {
	c := p.claim
	c.ledger.mu.Lock()
	echoed := p.echo
	c.ledger.mu.Unlock()
	if echoed.covers(offset) {
		return echoed.end()
	}
	chunk, err := p.chunkAt(ctx, offset)
	if err != nil {
		c.store.backend.Log.Debug("cannot read from Kafka", "error", err)
		time.AfterFunc(2*fetch.RetryPause, c.ring)
	}
	if chunk == nil {
		return offset
	}
	return chunk.Next
}

// replaced gives up the claim if messages that it has leased are gone with their
// log, or if nothing has taken that log's place. It is called under the ledger's lock.
func (c *claim) replaced(p *part) bool {
	extent := p.log.Extent()
	if extent.Truncated || extent.Replaced && p.progress.NextPending(0) < p.leased {
		c.fail(errReplaced)
	}
	return extent.Replaced
}

// readSpan adds to the page from the echo, or from one chunk.
func (c *claim) readSpan(ctx context.Context, s span, page *semantics.Page, budget *int) error {
	p := s.part
	c.ledger.mu.Lock()
	offset := p.progress.NextPending(s.from + int64(max(page.Next, s.start)-s.start))
	echoed := p.echo.covers(offset)
	if offset >= s.to {
		page.Next = s.end()
	} else if echoed {
		p.readEcho(offset, s, page, budget)
	}
	c.ledger.mu.Unlock()
	if offset >= s.to || echoed {
		return nil
	}
	chunk, err := p.mustChunkAt(ctx, offset)
	if err != nil {
		return err
	}
	first := len(page.Entries)
	records, next := p.lease(chunk, offset, s, page, budget)
	page.Next = s.at(next)
	for i, r := range records {
		page.Entries[first+i].Message = c.decode(p, r)
	}
	page.Entries = page.Entries[:first+len(slices.DeleteFunc(page.Entries[first:], func(e semantics.Entry) bool { return e.Message == nil }))]
	return nil
}

// lease adds entries that still lack their messages, and notes the gaps between them.
func (p *part) lease(chunk *fetch.Chunk, offset int64, s span, page *semantics.Page, budget *int) (records []*kgo.Record, next int64) {
	l := p.claim.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	end := min(chunk.Next, s.to)
	for _, r := range chunk.Since(offset) {
		if r.Offset >= end {
			break
		}
		if *budget <= 0 && len(records) > 0 {
			return records, offset
		}
		p.skip(offset, r.Offset, false)
		if offset = r.Offset + 1; p.progress.IsPending(r.Offset) {
			page.Entries = append(page.Entries, p.entry(s, r.Offset, nil))
			records, *budget = append(records, r), *budget-entryCost-len(r.Value)
		}
	}
	p.skip(offset, end, chunk.Expired)
	p.dropEcho(end)
	p.begun = true
	return records, end
}

// skip is called under the ledger's lock.
func (p *part) skip(from, to int64, expired bool) {
	if from >= to {
		return
	}
	if expired && p.begun {
		p.reportLost(p.progress.Pending(from, to))
	}
	p.progress.Skip(from, to)
	p.claim.ledger.touch(p)
}

func (p *part) reportLost(count int64) {
	b, gateway := p.claim.store.backend, p.claim.ledger.gateway
	report := func() {
		b.lost.Add(count)
		b.Log.Error("Kafka's retention removed records before they were consumed",
			"store", p.claim.store.name.String(), "topic", p.log.Topic, "partition", p.log.Number, "records", count)
	}
	switch {
	case count == 0:
	case !p.claim.store.spec.trimmed:
		report()
	default: // a gateway that has taken this one's place may have consumed and trimmed them
		go func() {
			ctx, cancel := b.call()
			defer cancel()
			if member, err := b.presence.isMember(ctx, gateway); member || err != nil {
				report()
			}
		}()
	}
}

// decode returns nil for a private record that it cannot read. That stays in its
// place, for the release that wrote it.
func (c *claim) decode(p *part, r *kgo.Record) *semantics.Message {
	if p.destination.Kind != semantics.Private {
		return c.decoder.Open(r, p.log.ID, p.destination)
	}
	m, err := record.OpenPrivate(r)
	if err != nil {
		c.store.backend.Log.Error("passing over a record", "topic", r.Topic, "offset", r.Offset, "error", err)
	}
	return m
}

// Load implements semantics.Source.
func (c *claim) Load(handle semantics.Handle) ([]byte, error) {
	c.ledger.mu.Lock()
	p, offset := c.locate(handle)
	pending := p != nil && p.progress.IsPending(offset)
	c.ledger.mu.Unlock()
	if p == nil && !c.store.deleted.Load() {
		return nil, c.errEnded()
	}
	if !pending {
		return nil, semantics.ErrGone
	}
	ctx, cancel := c.store.backend.call()
	defer cancel()
	chunk, err := p.mustChunkAt(ctx, offset)
	if err != nil {
		return nil, err
	}
	if r := chunk.At(offset); r != nil {
		return append([]byte{}, r.Value...), nil
	}
	c.ledger.mu.Lock()
	defer c.ledger.mu.Unlock()
	p.skip(offset, offset+1, true)
	return nil, semantics.ErrGone
}
