package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	maxOutlets = 256
	// publishLinks spread the outlets, as flow control on one channel stops its whole connection.
	publishLinks = 4
)

var errRejected = errors.New("RabbitMQ rejected the message: its queue is full or unavailable")

// parcel is one publish. Only one to a queue is mandatory: a topic may have no binding.
type parcel struct {
	exchange, key string
	content       amqp.Publishing
}

// publisher gives each batch a channel to itself. A return or a closed channel then
// concerns that batch alone, and a slow queue holds up no other's confirms.
type publisher struct {
	links  [publishLinks]*link
	opened atomic.Uint64
	alarm  *alarm
	slots  chan struct{}
	// sizeLimit is lowered when the broker names its own, until the next connection.
	sizeLimit atomic.Int64

	mu   sync.Mutex
	idle []*outlet
}

func newPublisher(b *Backend) *publisher {
	p := &publisher{alarm: &b.dialer.alarm}
	p.sizeLimit.Store(brokerSizeLimit)
	for i := range p.links {
		p.links[i] = &link{backend: b, purpose: "publishing"}
	}
	p.links[0].prepare = func(*connection) error {
		p.sizeLimit.Store(brokerSizeLimit)
		return nil
	}
	return p
}

func (p *publisher) allow(channels int) {
	p.slots = make(chan struct{}, max(1, min(channels, maxOutlets)))
}

// publish returns nil once every parcel is confirmed. Its error wraps ErrRefused if
// none was stored, and errNoQueue if some were returned.
func (p *publisher) publish(ctx context.Context, parcels []parcel) error {
	if err := p.alarm.awaitClear(ctx); err != nil {
		return refused(err)
	}
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return refused(p.explain(context.Cause(ctx)))
	}
	o, err := p.take(ctx)
	if err != nil {
		<-p.slots
		return refused(p.explain(err))
	}
	_, err = within(ctx, func() (struct{}, error) {
		defer p.giveBack(o)
		return struct{}{}, o.send(parcels)
	})
	if err != nil {
		p.learnSizeLimit(err)
	}
	return p.explain(err)
}

func (p *publisher) explain(err error) error {
	if errors.Is(err, errNoAnswer) {
		return cmp.Or(p.alarm.cause(), err)
	}
	return err
}

var sizeComplaint = regexp.MustCompile(`larger than (?:configured )?max size (\d+)`)

func (p *publisher) learnSizeLimit(err error) {
	if match := sizeComplaint.FindStringSubmatch(err.Error()); match != nil {
		if limit, err := strconv.ParseInt(match[1], 10, 64); err == nil {
			p.sizeLimit.Store(limit)
		}
	}
}

func (p *publisher) take(ctx context.Context) (*outlet, error) {
	if o := p.takeIdle(); o != nil {
		return o, nil
	}
	for l := p.links[(p.opened.Add(1)-1)%publishLinks]; ; {
		c, err := l.get(ctx)
		if err != nil {
			return nil, err
		}
		o, err := within(ctx, func() (*outlet, error) {
			o, err := openOutlet(c)
			if err == nil && ctx.Err() != nil {
				return nil, cmp.Or(o.ch.Close(), context.Cause(ctx))
			}
			return o, err
		})
		if err == nil || !c.IsClosed() {
			return o, err
		}
	}
}

func (p *publisher) takeIdle() *outlet {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle) > 0 {
		o := p.idle[len(p.idle)-1]
		if p.idle = p.idle[:len(p.idle)-1]; !o.ch.IsClosed() {
			return o
		}
	}
	return nil
}

func (p *publisher) giveBack(o *outlet) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, o)
	<-p.slots
}
