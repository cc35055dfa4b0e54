package bridge

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"jmsgate/semantics"
)

// lastBatchWait is what a stop gives a batch that is on its way, which would otherwise be repeated.
const lastBatchWait = 3 * time.Second

// Set is the running bridges of a gateway.
type Set struct {
	broker *semantics.Broker
	id     string
	log    *slog.Logger

	changing sync.Mutex
	closed   bool
	// members is replaced whole, so that Status does not wait for a bridge that is stopping.
	members atomic.Pointer[[]*member]
}

// member is a bridge with its goroutine.
type member struct {
	*bridge
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Start runs bridges until Close. The broker must have their Declarations.
// id is what the gateway's front ends call it.
func Start(broker *semantics.Broker, id string, specs []Spec, log *slog.Logger) *Set {
	s := &Set{broker: broker, id: id, log: log}
	s.members.Store(new([]*member))
	s.Update(specs)
	return s
}

// Update makes specs the bridges that run, and leaves alone those that are as they were.
// The broker must have their Declarations. After Close it does nothing.
func (s *Set) Update(specs []Spec) {
	s.changing.Lock()
	defer s.changing.Unlock()
	if s.closed {
		return
	}
	leaving := slices.Clone(*s.members.Load())
	var next, joining []*member
	for _, spec := range specs {
		packer := newPacker(spec, specs, s.broker)
		if at := slices.IndexFunc(leaving, func(m *member) bool { return m.Equal(spec) && m.packer.packsLike(packer) }); at >= 0 {
			next = append(next, leaving[at])
			leaving = slices.Delete(leaving, at, at+1)
			continue
		}
		m := &member{bridge: &bridge{Spec: spec, broker: s.broker, id: s.id, log: s.log.With("bridge", spec.Name), packer: packer, gauge: newGauge(spec)}}
		next, joining = append(next, m), append(joining, m)
	}
	stopAll(leaving) // first, since two bridges on one source would mix its order
	s.members.Store(&next)
	for _, m := range joining {
		m.start()
	}
	s.warnOfLeftovers()
}

// Status lists the bridges in the order of the config.
func (s *Set) Status() (all []Status) {
	for _, m := range *s.members.Load() {
		all = append(all, m.gauge.read())
	}
	return all
}

// RemovesRepeatsFrom reports whether a bridge would drop a message of a local source that has crossed it before.
func (s *Set) RemovesRepeatsFrom(source semantics.Destination) bool {
	return slices.ContainsFunc(*s.members.Load(), func(m *member) bool {
		return m.packer.deduplicates && m.From.meets(End{Destination: source})
	})
}

// Close returns once no bridge uses the broker.
func (s *Set) Close() {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.closed = true
	stopAll(*s.members.Load())
}

func (m *member) start() {
	ctx, stop := context.WithCancel(context.Background())
	m.stop = stop
	m.running.Go(func() { m.broker.Lead(ctx, m.Job(), m.serve) })
}

// serve runs the bridge until ctx ends, and what is under way a little longer.
func (m *member) serve(ctx context.Context) {
	lasting, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastBatchWait, abandon) })()
	m.gauge.enter(Connecting, nil)
	m.run(ctx, lasting)
	m.gauge.enter(Standby, nil)
}

func stopAll(members []*member) {
	for _, m := range members {
		m.stop()
	}
	for _, m := range members {
		m.running.Wait()
	}
}

// warnOfLeftovers deletes nothing: a bridge that comes back, as after a slip in the config, finds its backlog.
func (s *Set) warnOfLeftovers() {
	for _, name := range s.broker.UndeclaredSubscriptions() {
		if former, is := strings.CutPrefix(name, SubscriptionPrefix); is {
			s.log.Warn("the subscription of a bridge that is gone still collects messages; put the bridge back, "+
				"or run: jmsgate subscriptions delete "+name, "bridge", former)
		}
	}
}
