package semantics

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
		b.mu.Unlock()
		b.errands.run(func() { b.announceQueue(name) })
	}
	return err
}

// removeQueue is for a queue that can no longer be pinned.
func (b *Broker) removeQueue(q *storedQueue, cause error) error {
	b.mu.Lock()
	delete(b.queues, q.name)
	delete(b.listed, q.name)
	b.mu.Unlock()
	q.close(cause)
	return q.store.Delete()
}

func (b *Broker) existingQueue(name Destination) *storedQueue {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if q := b.queues[name]; q != nil && q.pins.pin() {
		return q
	}
	return nil
}
