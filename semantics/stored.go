package semantics

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
)

// claimIdleMillis is how long a queue on a shared backend keeps its claim after its
// last consumer has left. Others cannot have the messages that it has leased.
const claimIdleMillis = 2000

var errReleased = errors.New("the claim was released")

// storedQueue is a client's queue or a durable subscription's, whether or not it
// is claimed. Each claim has a queue of its own to dispatch it.
type storedQueue struct {
	*target
	broker *Broker
	// name is the queue or, for a subscription, the topic.
	name         Destination
	subscription string
	sole         bool
	policy       *livePolicy
	backlog      backlog
	sweeps       sweeps
	doomed       doomed
	pins         pins
	counts       counts
	gauge        gauge
	paused       atomic.Bool
	pausing      sync.Mutex

	claiming sync.Mutex
	// current may be read without claiming.
	current atomic.Pointer[queue]
	closed  error
}

func (b *Broker) openStoredQueue(on *backend, storeName, name Destination, subscription string) (*storedQueue, error) {
	t, err := on.declare(storeName)
	if err != nil {
		return nil, err
	}
	s := &storedQueue{target: t, broker: b, name: name, subscription: subscription}
	s.policy = b.settings.follow(name)
	s.counts.total, t.queue = &on.watch.counts, s
	if !on.traits.Shared {
		err = s.loadPaused()
	}
	return s, err
}

func (s *storedQueue) String() string {
	if s.subscription != "" {
		return fmt.Sprintf("subscription %q of %s", s.subscription, s.name)
	}
	return s.name.String()
}

// claim returns the queue that dispatches the store, which it opens if need be.
func (s *storedQueue) claim() (*queue, error) {
	s.claiming.Lock()
	defer s.claiming.Unlock()
	if s.closed != nil {
		return nil, s.closed
	}
	if q := s.current.Load(); q != nil {
		if q.isOpen() {
			return q, nil
		}
		q.close(errReleased)
		s.current.Store(nil)
	}
	b := s.broker
	q := &queue{
		broker: b, stored: s, name: s.name, subscription: s.subscription, sole: s.sole,
		policy: s.policy, counts: &s.counts, serial: b.stamps.next(),
	}
	source, err := b.fleet.open(q)
	if isMoved(err) {
		return nil, fmt.Errorf("%s: %w", s, err)
	} else if errors.Is(err, ErrClaimed) {
		return nil, errorOf(ErrInUse, "another gateway is consuming from %s, and only gateways of one fleet can share it", s)
	} else if err != nil {
		return nil, errorOf(ErrUnavailable, "cannot open %s on backend %s: %w", s, s.backend.name, err)
	}
	q.locked(func() { q.source = source })
	if s.backend.traits.Shared {
		if err := cmp.Or(s.loadPaused(), q.lost()); err != nil {
			q.close(err)
			return nil, err
		}
	}
	s.current.Store(q)
	q.tenure.gather()
	q.locked(func() { q.noteIdle(nowMillis()) })
	return q, nil
}

// use calls do with the claimed queue, and again if the claim was just then released.
func (s *storedQueue) use(do func(*queue) error) error {
	for {
		q, err := s.claim()
		if err == nil {
			err = do(q)
		}
		if !errors.Is(err, errReleased) {
			return err
		}
	}
}

func (s *storedQueue) inTransaction() bool {
	return s.currently(func(q *queue) bool { return q.inTransactions > 0 })
}

func (s *storedQueue) inUse() bool {
	return s.currently(func(q *queue) bool { return len(q.consumers) > 0 || !q.entries.isEmpty() })
}

// currently is false if the store is not claimed.
func (s *storedQueue) currently(is func(*queue) bool) bool {
	s.claiming.Lock()
	defer s.claiming.Unlock()
	q := s.current.Load()
	if q == nil {
		return false
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	return is(q)
}

func (s *storedQueue) close(cause error) {
	s.sweeps.stop()
	s.claiming.Lock()
	defer s.claiming.Unlock()
	s.closed = cause
	if q := s.current.Load(); q != nil {
		q.close(cause)
	}
}

func (q *queue) noteIdle(now int64) {
	if q.stored.backend.traits.Shared {
		q.releaseAt = now + claimIdleMillis
		q.wakeAt(q.releaseAt)
	}
}

// releaseIfIdle ends a claim on a shared backend that nothing needs.
func (q *queue) releaseIfIdle(now int64) {
	if q.releaseAt == 0 || len(q.consumers) > 0 {
		return
	}
	if q.releaseAt > now {
		q.wakeAt(q.releaseAt)
		return
	}
	busy := q.expiry.sweep != nil || q.visitors > 0
	for e := range q.entries.all() {
		busy = busy || e.state == taken
	}
	if busy {
		q.noteIdle(now)
		return
	}
	q.end(errReleased)
	go q.close(errReleased)
}
