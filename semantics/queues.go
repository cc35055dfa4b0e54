package semantics

import (
	"context"
	"maps"
)

// HasQueue reports whether a queue exists, as far as the gateway knows.
func (b *Broker) HasQueue(name string) bool {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.queues[Destination{Queue, name}] != nil || b.listed[Destination{Queue, name}]
}

// queue returns a client's queue, which it makes on first use. The queue is pinned.
func (b *Broker) queue(name Destination) (*storedQueue, error) {
	for {
		if q := b.existingQueue(name); q != nil {
			return q, nil
		}
		if err := b.change(name, b.makeQueue); err != nil {
			return nil, err
		}
	}
}

// change makes or removes a queue, unless that is under way: it then shares that outcome.
// So while a backend is out of reach, no one waits for more than one timeout.
func (b *Broker) change(name Destination, do func(Destination) error) error {
	_, err, _ := b.changing.Do(name.Name, func() (any, error) { return nil, do(name) })
	return err
}

func (b *Broker) makeQueue(name Destination) error {
	b.mu.RLock()
	made := b.queues[name] != nil
	b.mu.RUnlock()
	if made {
		return nil
	}
	q, err := b.openStoredQueue(b.backendOf(name), name, name, "")
	if err == nil {
		b.mu.Lock()
		b.queues[name] = q
		known := b.listed[name]
		b.mu.Unlock()
		if !known {
			b.fleet.tell(queueMade{name})
		}
		b.errands.run(func() { b.announceQueue(name) })
	}
	return err
}

// removeQueue is for a queue that can no longer be pinned.
func (b *Broker) removeQueue(q *storedQueue, cause error) error {
	b.dropQueue(q.name, cause)
	return q.store.Delete()
}

func (b *Broker) dropQueue(name Destination, cause error) {
	b.mu.Lock()
	q := b.queues[name]
	delete(b.queues, name)
	delete(b.listed, name)
	b.mu.Unlock()
	if q != nil {
		q.close(cause)
	}
}

func (b *Broker) existingQueue(name Destination) *storedQueue {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if q := b.queues[name]; q != nil && q.pins.pin() {
		return q
	}
	return nil
}

// queueMade says that a member has made a queue.
type queueMade struct{ Name Destination }

func (q queueMade) answer(_ context.Context, f *fleet) (any, error) {
	f.broker.noteQueue(q.Name)
	return true, nil
}

// noteQueue learns of a queue that another gateway has made.
func (b *Broker) noteQueue(name Destination) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.queues[name] == nil && !b.listed[name] {
		b.listed[name] = true
		b.errands.run(func() { b.announceQueue(name) })
	}
}

// relistQueues replaces what the gateway knows of a shared backend's queues.
func (b *Broker) relistQueues(on *backend) error {
	b.mu.RLock()
	gone := maps.Clone(b.listed)
	b.mu.RUnlock()
	names, err := on.List()
	if err != nil {
		return errorOf(ErrUnavailable, "cannot list the queues on backend %s: %w", on.name, err)
	}
	for _, name := range names {
		if delete(gone, name); name.Kind == Queue && b.backendOf(name) == on {
			b.noteQueue(name)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.listed, func(name Destination, _ bool) bool { return gone[name] && b.backendOf(name) == on })
	return nil
}

// forgetQueue comes before a queue's deletion, since what a member then sent by its old store would be dropped.
type forgetQueue struct{ Name Destination }

func (q forgetQueue) answer(_ context.Context, f *fleet) (_ any, err error) {
	b := f.broker
	err = errorOf(ErrInUse, "a client of the gateway at %s that last sent to %s is still connected", f.Self(), q.Name)
	_ = b.change(q.Name, func(Destination) error {
		b.mu.RLock()
		s := b.queues[q.Name]
		b.mu.RUnlock()
		if s == nil || s.pins.count.CompareAndSwap(0, -1) {
			err = nil
			b.dropQueue(q.Name, errorOf(ErrNotFound, "%s has been deleted", q.Name))
		}
		return nil
	})
	return true, err
}

func (f *fleet) forgetElsewhere(name Destination) error {
	if f == nil {
		return nil
	}
	for _, member := range f.Known() {
		if _, err := ask[bool](f.running, f, member, forgetQueue{name}); err != nil {
			return err
		}
	}
	return nil
}
