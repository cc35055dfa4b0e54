package semantics

import (
	"cmp"
	"log/slog"
	"sync"
	"sync/atomic"
)

// ErrShutdown is the cause with which a front end closes its sessions when the gateway stops.
var ErrShutdown = errorOf(ErrUnavailable, "the gateway is shutting down")

// Broker applies the JMS rules to the messages of one backend.
type Broker struct {
	backend  Backend
	rules    Rules
	declared *declaredNames
	limits   Limits
	log      *slog.Logger
	memory   *memory

	stamps        stamps
	expired       atomic.Int64
	clients       clients
	topics        topicTree
	subscriptions subscriptions
	scheduler     *scheduler

	// creating is held while a queue is made, so that mu is not held across I/O.
	creating sync.Mutex
	mu       sync.RWMutex
	queues   map[Destination]*queue
}

// Start recovers what the backend holds, and makes what is declared.
func Start(options Options) (*Broker, error) {
	limits := cmp.Or(options.Limits, DefaultLimits())
	limits.MaxMessageSize = min(limits.MaxMessageSize, options.Backend.Traits().MaxMessageSize)
	b := &Broker{
		backend: options.Backend, rules: options.Rules, declared: newDeclaredNames(options),
		limits: limits, log: cmp.Or(options.Log, slog.Default()), memory: newMemory(limits),
		clients: clients{holders: map[string]*Session{}}, queues: map[Destination]*queue{},
	}
	b.subscriptions = subscriptions{broker: b, named: map[subscriptionKey]*subscription{}}
	if err := b.recover(options.Declared); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

func (b *Broker) recover(declarations []Declaration) error {
	names, err := b.backend.List()
	if err != nil {
		return err
	}
	if err := b.subscriptions.load(names, declarations); err != nil {
		return err
	}
	for _, declaration := range declarations {
		names = append(names, declaration.Destination)
	}
	for _, name := range names {
		if name.Kind == Queue {
			if _, err := b.queue(name); err != nil {
				return err
			}
		}
	}
	b.scheduler, err = startScheduler(b)
	return err
}

// MaxMessageSize is the largest body, in bytes, that the limits and the backend allow.
func (b *Broker) MaxMessageSize() int { return b.limits.MaxMessageSize }

// queue returns a client's queue, which it makes on first use.
func (b *Broker) queue(name Destination) (*queue, error) {
	if q := b.existingQueue(name); q != nil {
		return q, nil
	}
	b.creating.Lock()
	defer b.creating.Unlock()
	if q := b.existingQueue(name); q != nil {
		return q, nil
	}
	store, err := b.backend.Declare(name)
	if err != nil {
		return nil, errorOf(ErrUnavailable, "cannot make %s: %w", name, err)
	}
	q, err := b.newStoredQueue(name, "", store)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queues[name] = q
	return q, nil
}

func (b *Broker) existingQueue(name Destination) *queue {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.queues[name]
}

// applyNow stores a batch and waits for the outcome.
func (b *Broker) applyNow(batch *Batch) error {
	outcome := make(chan error, 1)
	b.backend.Apply(batch, func(err error) { outcome <- err })
	return backendError(<-outcome)
}

// Close stops the broker. Its sessions must have been closed.
func (b *Broker) Close() {
	if b.scheduler != nil {
		b.scheduler.close()
	}
	for _, q := range b.queues {
		q.close(ErrShutdown)
	}
	for _, sub := range b.subscriptions.named {
		sub.queue.close(ErrShutdown)
	}
}
