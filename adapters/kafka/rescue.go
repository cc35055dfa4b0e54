package kafka

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/kafka/internal/fetch"
)

const (
	rescueInterval = 200 * time.Millisecond
	// longestGrace is how long a message is held, at most, before it counts as held for long.
	longestGrace  = 10 * time.Second
	settingsLife  = 2 * time.Second
	chunksPerTurn = 16
	// partingTimeout bounds what copying adds to the end of a claim.
	partingTimeout = 3 * time.Second
)

// hold is what the rescuer alone knows of a part.
type hold struct {
	// All below ripe has been leased for a whole grace, and all below next was leased at nextAt.
	ripe, next int64
	nextAt     time.Time
	// rescued is past all that has a copy, and tooYoung is when the record there will need one.
	rescued  int64
	tooYoung time.Time

	settings settings
	asked    time.Time
}

// rescueHeld copies messages that stay leased in a topic that is not ours, before
// retention or compaction removes them. A copy keeps its original's place and marks.
func (b *Backend) rescueHeld(ctx context.Context) {
	for fetch.Pause(ctx, rescueInterval) {
		b.ledger.mu.Lock()
		claims := slices.Collect(maps.Keys(b.ledger.claims))
		b.ledger.mu.Unlock()
		for _, c := range slices.DeleteFunc(claims, func(c *claim) bool { return c.store.spec.trimmed }) {
			for _, p := range c.allParts() {
				if err := p.rescue(); err != nil {
					p.warnUnrescued(err)
					p.hold.tooYoung = time.Now().Add(longestGrace)
				}
			}
		}
	}
}

func (p *part) warnUnrescued(err error) {
	if b := p.claim.store.backend; b.calls.Err() == nil {
		b.Log.Warn("cannot copy held messages out of reach of retention", "topic", p.log.Topic, "error", err)
	}
}

// rescueReturned copies the messages that a consumer has had and not acknowledged,
// whatever their age: no one will watch over them once the claim is given up.
func (c *claim) rescueReturned() {
	if c.store.spec.trimmed || c.store.deleted.Load() || !c.isOpen() {
		return
	}
	ctx, cancel := context.WithTimeout(c.store.backend.calls, partingTimeout)
	defer cancel()
	for _, p := range c.allParts() {
		if err := p.rescueReturned(ctx); err != nil {
			p.warnUnrescued(err)
		}
	}
}

func (p *part) rescueReturned(ctx context.Context) error {
	p.claim.ledger.mu.Lock()
	returned := p.progress.MarkedWithoutCopy()
	p.claim.ledger.mu.Unlock()
	if len(returned) == 0 {
		return nil
	}
	settings, err := p.claim.store.backend.settingsOf(ctx, p.log.Topic)
	if _, limited := settings.safeAge(); err != nil || !limited {
		return err
	}
	for len(returned) > 0 && err == nil {
		chunk, readErr := p.log.Read(ctx, returned[0])
		if chunk == nil {
			return errors.Join(readErr, errNotYet)
		}
		var records []*kgo.Record
		for ; len(returned) > 0 && returned[0] < chunk.Next; returned = returned[1:] {
			if r := chunk.At(returned[0]); r != nil {
				records = append(records, r)
			}
		}
		err = p.copyOut(ctx, records)
	}
	return err
}

func (p *part) rescue() (err error) {
	b, h, now := p.claim.store.backend, &p.hold, time.Now()
	from, leased := p.nextUncopied(h.rescued)
	if h.rescued = min(from, leased); from >= leased {
		return nil
	}
	ctx, cancel := b.call()
	defer cancel()
	if now.Sub(h.asked) > settingsLife {
		last := h.settings
		if h.settings, err = b.settingsOf(ctx, p.log.Topic); err != nil {
			return err
		}
		if h.asked = now; !maps.Equal(last, h.settings) {
			h.tooYoung = now
		}
	}
	safeAge, limited := h.settings.safeAge()
	grace := longestGrace
	if retention := h.settings.number(retentionTime, -1); retention >= 0 && retention < 8*grace.Milliseconds() {
		grace = time.Duration(retention) * time.Millisecond / 8
	}
	if now.Sub(h.nextAt) >= grace {
		h.ripe, h.next, h.nextAt = h.next, leased, now
	}
	for turn := 0; limited && from < h.ripe && !now.Before(h.tooYoung) && turn < chunksPerTurn && err == nil; turn++ {
		err = p.rescueChunk(ctx, from, safeAge/2)
		from, _ = p.nextUncopied(h.rescued)
	}
	return err
}

func (p *part) nextUncopied(from int64) (offset, leased int64) {
	p.claim.ledger.mu.Lock()
	defer p.claim.ledger.mu.Unlock()
	for {
		from = p.progress.NextPending(from)
		if _, copied := p.progress.Copy(from); !copied {
			return from, p.leased
		}
		from++
	}
}

func (p *part) rescueChunk(ctx context.Context, from int64, age time.Duration) error {
	h := &p.hold
	chunk, err := p.log.Read(ctx, from)
	if chunk == nil {
		return errors.Join(err, errNotYet)
	}
	end := min(chunk.Next, h.ripe)
	var records []*kgo.Record
	for _, r := range chunk.Since(from) {
		if next, _ := p.nextUncopied(r.Offset); r.Offset >= end || next != r.Offset {
			continue
		}
		if due := r.Timestamp.Add(age); age > 0 && time.Now().Before(due) && r.Offset >= p.log.Extent().Start {
			end, h.tooYoung = r.Offset, due
			break
		}
		records = append(records, r)
	}
	if err = p.copyOut(ctx, records); err == nil || isRefusal(err) {
		h.rescued = end
	}
	return err
}
