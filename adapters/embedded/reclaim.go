package embedded

import (
	"context"
	"sync"
	"time"
)

// garbage is keys that are deleted but may still take space, and guesses at their bytes.
type garbage struct {
	chunks, bodies, records span
	logs                    bool // Pebble's logs are larger than an idle store needs
	likely, atMost          uint64
}

func (g *garbage) add(more garbage) {
	g.chunks, g.bodies = g.chunks.join(more.chunks), g.bodies.join(more.bodies)
	g.records, g.logs = g.records.join(more.records), g.logs || more.logs
	g.likely += more.likely
	g.atMost += more.atMost
}

func (g *garbage) isEmpty() bool {
	return g.chunks.isEmpty() && g.bodies.isEmpty() && g.records.isEmpty() && !g.logs
}

// reclaimer flushes and compacts garbage. Left to itself, Pebble does that only
// when more is written, and a drained backlog would keep its space.
type reclaimer struct {
	db      *database
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	waiting garbage
	active  bool
}

func newReclaimer(db *database) *reclaimer {
	ctx, cancel := context.WithCancel(context.Background())
	return &reclaimer{db: db, ctx: ctx, cancel: cancel}
}

func (r *reclaimer) add(g garbage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting.add(g)
	if !r.active {
		r.active = true
		r.running.Go(r.run)
	}
}

func (r *reclaimer) stop() {
	r.cancel()
	r.running.Wait()
}

// take ends the run if nothing waits.
func (r *reclaimer) take() (g garbage, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	g, r.waiting = r.waiting, garbage{}
	r.active = r.ctx.Err() == nil && !g.isEmpty()
	return g, r.active
}

func (r *reclaimer) run() {
	for g, ok := r.take(); ok; g, ok = r.take() {
		began := time.Now()
		err := r.compact(g)
		// Resting keeps this work to a small share of a busy store's time.
		rest := min(4*time.Since(began), 5*time.Second)
		if err != nil { // Pebble has logged it; most likely the disk is full
			r.add(g)
			rest = max(rest, time.Second)
		}
		select {
		case <-time.After(rest):
		case <-r.ctx.Done():
		}
	}
}

func (r *reclaimer) compact(g garbage) error {
	for _, keys := range [...]span{g.chunks, g.bodies, g.records} {
		if keys.isEmpty() {
			continue
		}
		if err := r.db.pebble.Compact(r.ctx, keys.from, keys.to, false); err != nil {
			return err
		}
	}
	if g.logs {
		return r.db.shrinkLogs(r.ctx)
	}
	return nil
}
