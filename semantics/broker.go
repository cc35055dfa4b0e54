package semantics

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"
)

// ErrShutdown is the cause with which a front end closes its sessions when the gateway stops.
var ErrShutdown = errorOf(ErrUnavailable, "the gateway is shutting down")

// Broker applies the JMS rules to the messages of its backends.
type Broker struct {
	placement
	backends map[string]*backend
	settings liveSettings
	limits   Limits
	log      *slog.Logger
	memory   *memory

	stamps        stamps
	clients       clients
	topics        topicTree
	followings    followings
	subscriptions subscriptions
	temporaries   temporaries
	queueWatchers queueWatchers
	duplicates    duplicates
	topicCounts   topicCounts
	// buffers has each queue with a buffer as a key.
	buffers sync.Map
	lookout lookout

	// declared are the routes to what the config declares, which keep those queues from being removed.
	declared       []route
	rightsCheckDue atomic.Bool
	checkingRights sync.Mutex

	stop    chan struct{}
	errands errands

	changing singleflight.Group
	mu       sync.RWMutex
	queues   map[Destination]*storedQueue
	// listed are the queues that shared backends had at the start.
	listed map[Destination]bool
	fleet  *fleet
}

// Start recovers what the backends hold, and makes what is declared.
func Start(options Options) (*Broker, error) {
	limits := cmp.Or(options.Limits, DefaultLimits())
	b := &Broker{
		placement: placement{options.Rules, options.DefaultBackend}, backends: map[string]*backend{},
		limits: limits, log: cmp.Or(options.Log, slog.Default()), memory: newMemory(limits),
		followings: followings{running: map[followKey]*following{}},
		queues:     map[Destination]*storedQueue{}, listed: map[Destination]bool{}, stop: make(chan struct{}), lookout: lookout{wake: newSignal()},
	}
	b.settings.Store(newSettings(options))
	b.subscriptions = subscriptions{broker: b, named: map[subscriptionKey]*subscription{}}
	for name, opened := range options.Backends {
		topics, _ := opened.(TopicBackend)
		b.backends[name] = &backend{Backend: opened, name: name, traits: opened.Traits(), topics: topics}
		b.backends[name].watch.survey.init(opened.Traits())
	}
	for _, rule := range append(Rules{{}}, options.Rules...) {
		if name := cmp.Or(rule.Backend, b.defaultBackend); b.backends[name] == nil {
			return nil, errorOf(ErrInvalid, "there is no backend %q", name)
		}
	}
	var err error
	if b.fleet, err = newFleet(b, options.Fleet); err != nil {
		return nil, err
	}
	if b.fleet != nil {
		b.duplicates = duplicates{fleet: b.fleet, known: map[digest]*idClaim{}}
	}
	if err := b.recover(options.Declared); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

func (b *Broker) recover(declarations []Declaration) error {
	if err := b.onEachBackend(b.prepare); err != nil {
		return err
	}
	if err := b.fleet.join(); err != nil {
		return err
	}
	if err := b.subscriptions.start(declarations); err != nil {
		return err
	}
	if err := b.makeDeclared(declarations); err != nil {
		return err
	}
	if err := b.onEachBackend(b.replayJournal); err != nil {
		return err
	}
	for _, on := range b.backends {
		on.scheduler.start()
	}
	b.fleet.begin()
	b.errands.run(b.keepRemovingIdle)
	b.errands.run(b.keepWatch)
	return nil
}

func (b *Broker) onEachBackend(do func(*backend) error) error {
	var all errgroup.Group
	for _, on := range b.backends {
		all.Go(func() error { return do(on) })
	}
	return all.Wait()
}

// prepare makes the gateway's own stores on a backend, and finds the queues there.
func (b *Broker) prepare(on *backend) error {
	var all errgroup.Group
	all.Go(func() (err error) {
		on.scheduler, err = newScheduler(b, on)
		return err
	})
	all.Go(func() error {
		names, err := on.List()
		if err != nil {
			return fmt.Errorf("cannot list the queues on backend %s: %w", on.name, err)
		}
		if needsJournal(on.traits.Atomic, len(b.backends)) {
			slots := journalSlots
			// A fleet that has shrunk to one gateway may have left entries in its slots.
			if b.fleet != nil || slices.Contains(names, journalName(fleetJournalSlots-1)) {
				slots = fleetJournalSlots
			}
			if on.journal, err = newJournal(b, on, slots); err != nil {
				return err
			}
		}
		return b.findQueues(on, names)
	})
	return all.Wait()
}

func (b *Broker) findQueues(on *backend, names []Destination) (err error) {
	for _, name := range names {
		switch {
		case name.Kind != Queue:
		case b.backendOf(name) != on:
			err = b.checkNotStranded(on, name)
		case on.traits.Shared:
			b.mu.Lock()
			b.listed[name] = true
			b.mu.Unlock()
		default:
			var q *storedQueue
			if q, err = b.queue(name); err == nil {
				q.inherit()
				q.pins.unpin()
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *Broker) replayJournal(on *backend) error {
	if err := b.loadDoomed(on); err != nil || on.journal == nil {
		return err
	}
	// With no slot free the gateway can still do all but commit through the journal.
	if _, err := on.journal.claim(); !errors.Is(err, ErrClaimed) {
		return err
	}
	return nil
}

// Limits are those that the broker runs with. A backend may have tighter ones.
func (b *Broker) Limits() Limits { return b.limits }

// UndeclaredSubscriptions names the durable subscriptions with no client id that no declaration names.
func (b *Broker) UndeclaredSubscriptions() (names []string) {
	b.subscriptions.mu.Lock()
	defer b.subscriptions.mu.Unlock()
	for key, sub := range b.subscriptions.named {
		if key.durable && key.clientID == "" && !key.bound && !sub.declared {
			names = append(names, key.name)
		}
	}
	return names
}

// Close stops the broker. Its sessions must have been closed. While a backend is out
// of reach it waits, until that backend is closed.
func (b *Broker) Close() {
	b.fleet.leave()
	close(b.stop)
	b.errands.close()
	b.subscriptions.mu.Lock()
	named := slices.Collect(maps.Values(b.subscriptions.named))
	b.subscriptions.mu.Unlock()
	var closing sync.WaitGroup
	for _, on := range b.backends {
		if on.scheduler != nil && on.scheduler.worker != nil {
			closing.Go(on.scheduler.close)
		}
		if on.journal != nil {
			closing.Go(on.journal.close)
		}
	}
	closing.Wait()
	b.mu.RLock()
	for _, q := range b.queues {
		closing.Go(func() { q.close(ErrShutdown) })
	}
	b.mu.RUnlock()
	for _, sub := range named {
		closing.Go(func() { sub.stop(ErrShutdown) })
	}
	closing.Wait()
	b.fleet.dismissGuests()
}
