package semantics

import (
	"errors"
	"fmt"
	"sync"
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
	ttl          int64
	// backlog is nil unless it has a limit.
	backlog *backlog
	sweeps  sweeps
	doomed  doomed
	pins    pins

	claiming sync.Mutex
	current  *queue
	closed   error
}

func (b *Broker) openStoredQueue(on *backend, storeName, name Destination, subscription string) (*storedQueue, error) {
	t, err := on.declare(storeName)
	if err != nil {
		return nil, err
	}
	s := &storedQueue{target: t, broker: b, name: name, subscription: subscription}
	policy := b.rules.PolicyFor(name)
	s.ttl = policy.DefaultTTL.Milliseconds()
	if limit := policy.MaxBacklog; limit > 0 {
		s.backlog = &backlog{limit: int64(limit)}
	}
	t.queue = s
	return s, nil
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
	if q := s.current; q != nil {
		if q.isOpen() {
			return q, nil
		}
		q.close(errReleased)
		s.current = nil
	}
	b := s.broker
	q := &queue{
		broker: b, stored: s, name: s.name, subscription: s.subscription, sole: s.sole,
		policy: b.rules.PolicyFor(s.name),
	}
	source, err := s.store.Open(q)
	if errors.Is(err, ErrClaimed) {
		return nil, errorOf(ErrInUse, "another gateway is consuming from %s, and only one can at a time", s)
	} else if err != nil {
		return nil, errorOf(ErrUnavailable, "cannot open %s on backend %s: %w", s, s.backend.name, err)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.source, s.current = source, q
	q.noteIdle(nowMillis())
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
	if s.current == nil {
		return false
	}
	s.current.mu.Lock()
	defer s.current.mu.Unlock()
	return is(s.current)
}

func (s *storedQueue) close(cause error) {
	s.sweeps.stop()
	s.claiming.Lock()
	defer s.claiming.Unlock()
	if s.closed = cause; s.current != nil {
		s.current.close(cause)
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
	busy := q.expiry.sweep != nil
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
