package semantics

import (
	"errors"
	"sync"
	"sync/atomic"
)

// TemporaryPrefix begins the name of each temporary destination.
const TemporaryPrefix = "tmp-"

// ErrEnded marks a temporary destination that is no more, or never was.
var ErrEnded = errorOf(ErrNotFound, "it has ended with its connection, or was deleted")

// temporary is a queue or topic that lasts as long as its session (§6.2.2). It is
// only in memory, on every backend.
type temporary struct {
	name Destination
	// member is set if this stands in for one on another gateway.
	member string
	// A queue has this, and a topic has subscriptions.
	queue         *queue
	subscriptions topicTree
	ended         atomic.Bool
	// consumers belongs to the session.
	consumers int
}

// temporaries finds a temporary destination by its name.
type temporaries struct{ byName sync.Map }

func (ts *temporaries) find(name Destination) (*temporary, error) {
	if t, found := ts.byName.Load(name); found {
		return t.(*temporary), nil
	}
	return nil, endedError(name)
}

func endedError(name Destination) error {
	return errorOf(ErrNotFound, "there is no temporary destination %s: %w", name, ErrEnded)
}

// NewTemporary makes a TempQueue or a TempTopic. Anyone may send to it.
func (s *Session) NewTemporary(kind Kind) (Destination, error) {
	if limit := s.broker.limits.MaxSubscriptions; len(s.temporaries) >= limit {
		return Destination{}, errorOf(ErrLimit, "too many temporary destinations: the limit is %d for a connection", limit)
	}
	t := &temporary{name: Destination{kind, s.broker.fleet.newTemporaryName()}}
	if kind == TempQueue {
		t.queue = s.broker.newBufferedQueue(t.name, "")
		t.queue.buffer.patient = true
	}
	if s.temporaries == nil {
		s.temporaries = map[Destination]*temporary{}
	}
	s.temporaries[t.name] = t
	s.broker.temporaries.byName.Store(t.name, t)
	return t.name, nil
}

// DeleteTemporary deletes one of the session's own, and its messages.
func (s *Session) DeleteTemporary(name Destination) error {
	t, err := s.ownTemporary(name)
	if err != nil {
		return err
	}
	if t.consumers > 0 {
		return errorOf(ErrInUse, "%s still has a consumer", name)
	}
	s.endTemporary(t)
	return nil
}

func (s *Session) ownTemporary(name Destination) (*temporary, error) {
	if t := s.temporaries[name]; t != nil {
		return t, nil
	}
	if _, err := s.broker.findTemporary(name); errors.Is(err, ErrEnded) {
		return nil, err
	}
	return nil, errorOf(ErrNotFound, "%s is temporary, and only the connection that made it may consume from it or delete it", name)
}

func (s *Session) endTemporary(t *temporary) {
	t.ended.Store(true)
	delete(s.temporaries, t.name)
	s.broker.temporaries.byName.Delete(t.name)
	if t.queue != nil {
		t.queue.close(endedError(t.name))
	}
}

func (t *temporary) accepts() error {
	if t.ended.Load() {
		return endedError(t.name)
	}
	if t.queue != nil && t.queue.buffer.overflowing.Load() {
		return errorOf(ErrFull, "%s is full: a temporary queue is in memory, and may take a quarter of limits.memory", t.name)
	}
	return nil
}
