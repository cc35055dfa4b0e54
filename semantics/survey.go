package semantics

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/time/rate"
)

const (
	// A small installation is measured whole at each look, and a large one in turns.
	sharedMeasuresAtOnce, sharedMeasuresPerSecond = 200, 25
	localMeasuresAtOnce, localMeasuresPerSecond   = 10_000, 500
	// measurers is how many measurements of one backend may be under way.
	measurers = 8
	// changedLeadMillis moves a store that has changed forward in the line.
	changedLeadMillis = 60_000
	// A listing of a backend's queues is followed by a rest that is so many times as long.
	relistRest = 20
)

// survey rations what looking may cost one backend.
type survey struct {
	allowance *rate.Limiter
	slots     chan struct{}
	relistAt  atomic.Int64
}

func (v *survey) init(traits Traits) {
	v.slots, v.allowance = make(chan struct{}, measurers), rate.NewLimiter(localMeasuresPerSecond, localMeasuresAtOnce)
	if traits.Shared {
		v.allowance = rate.NewLimiter(sharedMeasuresPerSecond, sharedMeasuresAtOnce)
	}
}

// measure asks the backends about those of some holders that need it most, until ctx ends.
// It leaves each backend a part of its allowance, from 0 to 1; a negative part takes no heed of it.
func (b *Broker) measure(ctx context.Context, holders []*holder, spare float64) {
	lines := map[*backend]heap[*holder]{}
	for i, h := range holders {
		if turn, wanted := h.turn(); wanted {
			line := lines[h.backend]
			line.push(rank{turn, int64(i)}, h)
			lines[h.backend] = line
		}
	}
	var measuring sync.WaitGroup
	for on, line := range lines {
		measuring.Go(func() { b.measureLine(ctx, &on.watch.survey, line, spare) })
	}
	measuring.Wait()
}

func (h *holder) turn() (turn int64, wanted bool) {
	if h.stored == nil {
		return 0, true
	}
	m := h.stored.measured()
	if m.isBehind(h.stored.counts.read()) {
		return m.at - changedLeadMillis, true
	}
	return m.at, h.backend.traits.Shared
}

func (b *Broker) measureLine(ctx context.Context, v *survey, line heap[*holder], spare float64) {
	done, started := make(chan struct{}, len(line)), 0
	for ; len(line) > 0 && (spare < 0 || v.allowance.Tokens() >= spare*float64(v.allowance.Burst()) && v.allowance.Allow()); started++ {
		select {
		case v.slots <- struct{}{}:
		case <-ctx.Done():
			return
		}
		h := *line.pop()
		b.errands.run(func() {
			b.measureOne(h)
			<-v.slots
			done <- struct{}{}
		})
	}
	for range started {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}

func (b *Broker) measureOne(h holder) {
	if h.stored == nil {
		var err error
		if h.stored, err = b.knownQueue(h.name); err != nil {
			return
		}
		defer h.stored.pins.unpinUnused()
	}
	var pumps []*pump
	if h.sub != nil {
		pumps = h.sub.pumps
	}
	h.stored.measure(pumps)
}

// relist learns what other gateways have made, deleted and paused on a shared backend.
func (b *Broker) relist(on *backend) error {
	start := nowMillis()
	err := b.relistQueues(on)
	if err == nil {
		_, err = on.recentPauses()
	}
	on.watch.survey.relistAt.Store(start + relistRest*min(nowMillis()-start, probeWait.Milliseconds()))
	return err
}

// aside does something for a backend that may outlast ctx, unless it is under way, and
// returns a function that waits for either.
func (b *Broker) aside(ctx context.Context, on *backend, what string, do func() error) (wait func()) {
	done := on.watch.asking.DoChan(what, func() (any, error) {
		outcome := make(chan error, 1)
		b.errands.run(func() { outcome <- do() })
		select {
		case err := <-outcome:
			return nil, err
		case <-b.stop:
			return nil, ErrShutdown
		}
	})
	return func() {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}

// holder is a queue or a durable subscription, at one moment.
type holder struct {
	name    Destination
	backend *backend
	// stored is nil for a queue that is only listed.
	stored *storedQueue
	// sub is a copy of the subscription, or of the queue's binding.
	sub *subscription
}

func (h *holder) isUnopened() bool { return h.stored == nil }

// holders are the queues and durable subscriptions whose name, or topic, is wanted.
func (b *Broker) holders(durables []subscription, wanted func(Destination) bool) (found []*holder) {
	bindings := map[string]*subscription{}
	for i := range durables {
		if sub := &durables[i]; sub.key.bound {
			bindings[sub.key.name] = sub
		} else if wanted(sub.topic) {
			found = append(found, &holder{sub.topic, sub.stored.backend, sub.stored, sub})
		}
	}
	b.mu.RLock()
	defer b.mu.RUnlock()
	for name, s := range b.queues {
		if wanted(name) {
			found = append(found, &holder{name, s.backend, s, bindings[name.Name]})
		}
	}
	for name := range b.listed {
		if b.queues[name] == nil && wanted(name) {
			found = append(found, &holder{name: name, backend: b.backendOf(name)})
		}
	}
	return found
}

// durables copies the subscriptions that have a store. In a fleet, the shared non-durable ones have.
func (r *subscriptions) durables() (all []subscription) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, sub := range r.named {
		if sub.stored != nil {
			all = append(all, *sub)
		}
	}
	return all
}

// Relist makes sure that Destinations knows every queue of the shared backends. Unlike
// Destinations it waits for them, and so suits work that must not miss one.
func (b *Broker) Relist() error {
	for _, on := range b.backends {
		if !on.traits.Shared {
			continue
		}
		if err := b.relist(on); err != nil {
			return err
		}
	}
	return nil
}
