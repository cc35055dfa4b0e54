package rabbitmq

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const redialPause = 250 * time.Millisecond

// link keeps a connection for one purpose, and dials again when that is needed.
type link struct {
	backend *Backend
	purpose string
	// prepare, if set, runs on each new connection.
	prepare func(*connection) error
	// users counts the claims and followers here; see consumerLinks.
	users atomic.Int64

	mu      sync.Mutex
	current *connection
	dialing chan struct{}
	failure error
}

// get waits for a live connection until the context ends.
func (l *link) get(ctx context.Context) (*connection, error) {
	for {
		c, dialing := l.liveOrDialing()
		if c != nil {
			return c, nil
		}
		select {
		case <-dialing:
		case <-ctx.Done():
			l.mu.Lock()
			defer l.mu.Unlock()
			return nil, cmp.Or(context.Cause(l.backend.life), l.failure, context.Cause(ctx))
		}
	}
}

func (l *link) liveOrDialing() (*connection, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current != nil && !l.current.IsClosed() {
		return l.current, nil
	}
	if l.dialing == nil && l.backend.life.Err() == nil {
		l.dialing = make(chan struct{})
		go l.redial()
	}
	return nil, l.dialing
}

func (l *link) redial() {
	if l.connect() != nil {
		pause(l.backend.life, redialPause)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.dialing)
	l.dialing = nil
}

// connect tries each address once.
func (l *link) connect() error {
	b := l.backend
	c, err := b.dialer.dial(b.life, l.purpose)
	if err == nil && l.prepare != nil {
		if err = l.prepare(c); err != nil {
			c.shut()
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case b.life.Err() != nil:
		if err == nil {
			c.shut()
		}
		return errClosed
	case err == nil:
		if l.current = c; b.outOfReach.Swap(false) {
			b.options.Log.Info("connected to RabbitMQ again")
		}
	case l.current != nil && l.failure == nil && !b.outOfReach.Swap(true):
		b.options.Log.Warn("lost RabbitMQ; trying again", "cause", err)
	}
	l.failure = err
	return err
}

func (l *link) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current != nil {
		l.current.shut()
	}
}

// onSpareChannel is for calls that may fail, since a failure closes its channel.
func (c *connection) onSpareChannel(ctx context.Context, call func(*amqp.Channel) error) error {
	_, err := within(ctx, func() (struct{}, error) {
		ch, err := c.Channel()
		if err != nil {
			return struct{}{}, err
		}
		defer ch.Close()
		return struct{}{}, call(ch)
	})
	return err
}

// consumerLinks never publish, so an alarm does not stop their acknowledgements.
// There are as many as the broker's limit on channels makes necessary.
type consumerLinks struct {
	backend *Backend
	mu      sync.Mutex
	links   []*link
	// usersPerLink leaves each user two channels, and as many to spare.
	usersPerLink int64
}

// join picks a link. The caller takes itself off users when it leaves.
func (c *consumerLinks) join() *link {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := 0; ; i++ {
		if i == len(c.links) {
			c.links = append(c.links, &link{backend: c.backend, purpose: "consuming", prepare: c.backend.announce})
		}
		if l := c.links[i]; l.users.Load() < c.usersPerLink {
			l.users.Add(1)
			return l
		}
	}
}

func (c *consumerLinks) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, l := range c.links {
		l.close()
	}
}
