package rabbitmq

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"jmsgate/semantics"
)

// closePatience bounds each stage of Close while the broker is out of reach.
const closePatience = 5 * time.Second

// Backend is a semantics.TopicBackend on RabbitMQ.
type Backend struct {
	options Options
	dialer  *dialer
	// life ends when Close has finished what it could.
	life context.Context
	end  context.CancelCauseFunc

	consuming consumerLinks
	// admin declares, deletes and counts. The broker answers a change that times out by
	// closing its connection, so no claim or follower is on this one.
	admin     *link
	publisher *publisher
	state     *state
	scratch   scratch
	barrier   barrier
	// gatheredBytes is the size of all attachments' returns.
	gatheredBytes atomic.Int64
	// frameSize bounds the properties of a message.
	frameSize int
	// outOfReach says that the log has told of an outage, and not yet of its end.
	outOfReach atomic.Bool
	// hasExchange says that the exchange has been seen, and no send has missed it since.
	hasExchange atomic.Bool

	mu         sync.Mutex
	closed     atomic.Bool // set under mu
	stores     map[semantics.Destination]*store
	claims     map[string]*source // by queue
	collectors []*store           // replaced, never changed
	batches    sync.WaitGroup
	sources    sync.WaitGroup
	background sync.WaitGroup
}

var _ semantics.TopicBackend = (*Backend)(nil)

// Open connects, and fails at once if no address answers.
func Open(o Options) (*Backend, error) {
	o = o.withDefaults()
	d, err := newDialer(o)
	if err != nil {
		return nil, err
	}
	b := &Backend{options: o, dialer: d, stores: map[semantics.Destination]*store{}, claims: map[string]*source{}}
	b.life, b.end = context.WithCancelCause(context.Background())
	b.scratch.log = o.Log
	b.consuming.backend = b
	b.admin = &link{backend: b, purpose: "declaring"}
	b.publisher, b.state = newPublisher(b), newState(b)
	d.locks.backend = b
	b.background.Go(b.state.runRounds)
	b.background.Go(b.state.appendChanges)
	if err := b.start(); err != nil {
		_ = b.Close() // it cannot fail
		return nil, err
	}
	return b, nil
}

func (b *Backend) start() error {
	if err := b.admin.connect(); err != nil {
		return err
	}
	err := b.administer(func(ctx context.Context, c *connection) error {
		b.frameSize = c.Config.FrameSize
		b.consuming.usersPerLink = max(1, int64(c.Config.ChannelMax)/4)
		b.publisher.allow(int(c.Config.ChannelMax) / 2)
		return b.state.ensure(ctx, c)
	})
	if err == nil {
		err = b.state.refresh()
	}
	if err != nil {
		return err
	}
	ctx, cancel := b.bounded()
	defer cancel()
	_, err = b.dialer.alarm.awaitUnlessRaised(ctx, b.state.probed)
	return err
}

// bounded is the context of one call to the broker.
func (b *Backend) bounded() (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(b.life, max(b.options.Timeout, dialTimeout), errNoAnswer)
}

// administer runs calls that may be repeated, and repeats them if the connection ends.
func (b *Backend) administer(calls func(context.Context, *connection) error) error {
	ctx, cancel := b.bounded()
	defer cancel()
	return b.administerWithin(ctx, calls)
}

func (b *Backend) administerWithin(ctx context.Context, calls func(context.Context, *connection) error) error {
	for {
		c, err := b.admin.get(ctx)
		if err != nil {
			return err
		}
		if err = calls(ctx, c); err == nil || !c.IsClosed() || ctx.Err() != nil {
			return err
		}
	}
}

// Traits implements semantics.Backend.
func (b *Backend) Traits() semantics.Traits {
	return semantics.Traits{Shared: true, Leasing: true}
}

// spawn runs work that Close waits for, unless Close has begun.
func (b *Backend) spawn(group *sync.WaitGroup, work func()) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.closed.Load() {
		group.Go(work)
	}
	return !b.closed.Load()
}

// Close implements semantics.Backend.
func (b *Backend) Close() error {
	b.mu.Lock()
	again := b.closed.Swap(true)
	b.mu.Unlock()
	if again {
		return nil
	}
	giveUp := time.AfterFunc(closePatience, b.disconnect)
	defer giveUp.Stop()
	b.batches.Wait()

	giveUp.Reset(closePatience)
	b.mu.Lock()
	for _, s := range b.claims {
		s.Close()
	}
	b.mu.Unlock()
	b.sources.Wait()
	b.state.finish()
	b.disconnect()
	b.background.Wait()
	return nil
}

func (b *Backend) disconnect() {
	b.end(errClosed)
	var closing sync.WaitGroup
	for _, l := range b.publisher.links {
		closing.Go(l.close)
	}
	closing.Go(b.admin.close)
	closing.Go(b.state.link.close)
	closing.Go(b.consuming.close)
	closing.Wait()
}
