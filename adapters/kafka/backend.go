package kafka

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/table"
	"jmsgate/semantics"
)

// The groups of rows in the state topic.
const (
	recordRows = "record" // by the key of a Record
	storeRows  = "store"  // by the name of a store
	commitRows = "commit" // by gateway: the number of its last transaction
)

func claimRows(store semantics.Destination) string    { return "claim" + store.String() }
func progressRows(store semantics.Destination) string { return "progress" + store.String() }

// closeTimeout bounds Close while the cluster is out of reach.
const closeTimeout = 8 * time.Second

var errClosed = errors.New("the Kafka backend is closed")

// Backend is a semantics.TopicBackend. Locks are taken in this order: a name's
// turn, a claim's reading, the ledger's, the backend's, and those of package fetch.
type Backend struct {
	*cluster
	sender    atomic.Pointer[producer] // of all that is outside a transaction
	outbox    outbox
	state     *table.Table
	held      func() *fetch.Use // opens the topic of held messages when it is first needed
	presence  *presence
	ledger    *ledger
	callbacks *callbacks
	trimmer   *trimmer

	// calls ends when Close begins, and life when it has done what it can.
	calls, life       context.Context
	endCalls, endLife context.CancelCauseFunc
	running           sync.WaitGroup
	closing           sync.Once
	lost              atomic.Int64

	mu     sync.Mutex
	stores map[semantics.Destination]*store
	turns  map[semantics.Destination]chan struct{}
	// aliases has the topic destinations that are known by a native name.
	aliases map[string]semantics.Destination
}

var _ semantics.TopicBackend = (*Backend)(nil)

// Open connects to a cluster.
func Open(o Options) (*Backend, error) {
	c, err := connect(o)
	if err != nil {
		return nil, err
	}
	b := &Backend{
		cluster: c, callbacks: newCallbacks(), trimmer: &trimmer{cluster: c, floors: map[fetch.Partition]int64{}},
		stores: map[semantics.Destination]*store{}, turns: map[semantics.Destination]chan struct{}{},
		aliases: map[string]semantics.Destination{}, outbox: outbox{filled: make(chan struct{}, 1)},
	}
	b.ledger = newLedger(b.callbacks)
	b.life, b.endLife = context.WithCancelCause(context.Background())
	b.calls, b.endCalls = context.WithCancelCause(b.life)
	if err := b.start(); err != nil {
		b.stop()
		return nil, err
	}
	return b, nil
}

func (b *Backend) start() error {
	ctx, cancel := b.call()
	defer cancel()
	var partitions []fetch.Partition
	for _, spec := range b.bookkeeping() {
		topic, _, err := b.prepare(ctx, spec)
		if err != nil {
			return err
		}
		partitions = append(partitions, topic.Partitions()[0])
	}
	b.state = table.Open(b.reader, partitions[0])
	b.held = sync.OnceValue(func() *fetch.Use { return b.reader.Use(partitions[2], func() {}) })
	b.presence = &presence{cluster: b.cluster, table: table.Open(b.reader, partitions[1]), deposed: b.ledger.wake}
	sender, err := b.newSender()
	if err != nil {
		return err
	}
	b.sender.Store(sender)
	committer := &committer{Backend: b}
	if err := committer.join(ctx); err != nil {
		committer.closeProducers()
		return err
	}
	for _, run := range []func(context.Context){committer.run, b.sendInRounds, b.presence.run, b.trimmer.run, b.rescueHeld} {
		b.running.Go(func() { run(b.life) })
	}
	return nil
}

// call bounds a call that needs the cluster.
func (b *Backend) call() (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(b.calls, b.Timeout, b.errTimeout())
}

func (b *Backend) errTimeout() error { return fmt.Errorf("no answer from Kafka in %s", b.Timeout) }

// Traits implements semantics.Backend.
func (b *Backend) Traits() semantics.Traits {
	return semantics.Traits{Atomic: true, Shared: true}
}

// LostRecords counts the offsets that retention removed before they were consumed.
func (b *Backend) LostRecords() int64 { return b.lost.Load() }

// Close implements semantics.Backend.
func (b *Backend) Close() error {
	b.closing.Do(func() {
		b.endCalls(errClosed)
		ctx, cancel := context.WithTimeout(b.life, min(b.Timeout, closeTimeout))
		defer cancel()
		if err := b.ledger.drain(ctx); err != nil {
			// None of it was confirmed to anyone, so this is no failure to close.
			b.Log.Warn("closing with acknowledgements that Kafka has not stored; their messages will come again", "cause", err)
		} else {
			b.trimmer.trim(ctx)
			b.presence.leave(ctx)
		}
		b.stop()
	})
	return nil
}

func (b *Backend) stop() {
	b.mu.Lock()
	b.endLife(errClosed)
	b.mu.Unlock()
	if sender := b.sender.Load(); sender != nil {
		sender.Close()
	}
	b.running.Wait()
	b.ledger.abandon()
	if b.state != nil {
		b.state.Close()
		b.presence.table.Close()
	}
	b.disconnect()
	b.callbacks.wait()
}

// background runs work that Close waits for.
func (b *Backend) background(work func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.life.Err() == nil {
		b.running.Go(work)
	}
}
