package bridge

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

const dialTimeout = 15 * time.Second

// remoteFeed is connected, and has yet to subscribe.
type remoteFeed interface {
	feed
	subscribe(ctx context.Context, name, selector string) error
}

func (b *bridge) openTarget(ctx context.Context) (target, error) {
	if b.To.Remote == nil {
		return b.here, nil
	}
	to, err := dialTarget(ctx, b.To)
	if err == nil {
		err = b.refuseSelf(to)
	}
	if err != nil {
		return nil, err
	}
	return to, nil
}

var errSelf = errors.New("the URL leads to this gateway itself; write the destination alone, as in /queue/NAME")

// refuseSelf closes an end that is no other broker. The config's check for cycles could not see through it.
func (b *bridge) refuseSelf(end connected) error {
	if end.gateway() != b.id {
		return nil
	}
	end.close()
	return errSelf
}

func dialTarget(ctx context.Context, to End) (target, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if to.Remote.speaksAMQP() {
		end, err := dialAMQP(ctx, to, anonymousID())
		if err != nil {
			return nil, err
		}
		return newAMQPTarget(end), nil
	}
	end, err := dialSTOMP(ctx, to, "")
	if err != nil {
		return nil, err
	}
	return &stompTarget{stompEnd: end}, nil
}

func anonymousID() string { return "jmsgate-" + rand.Text() }

func (b *bridge) openSource(ctx context.Context) (_ source, err error) {
	selects := b.packer.marks.narrow(b.Selector)
	if b.From.Remote == nil {
		if err := b.here.subscribe(b.Spec, selects); err != nil {
			return nil, err
		}
		return b.here, nil
	}
	// A durable subscription belongs to a client id.
	clientID := b.From.ClientID
	var wanted *selector.Selector
	if b.From.Destination.Kind == semantics.Topic {
		clientID = cmp.Or(clientID, "jmsgate-"+b.Name)
		// A broker discards the backlog of a subscription whose selector changes. So the bridge's
		// own has none there, and another's is given the one that it has.
		if b.From.Subscription == "" {
			wanted, err = selector.Parse(selects)
			selects = ""
		}
		if err != nil {
			return nil, err
		}
	}
	// A broker refuses this id until it has ended the last connection, and so has taken back
	// the messages which that one held. They come before any later ones.
	clientID = cmp.Or(clientID, fmt.Sprintf("jmsgate-%s-%s", b.Name, markOf(b.Spec)))
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	from, err := dialFeed(ctx, b.From, clientID, selects)
	if err == nil {
		err = b.refuseSelf(from)
	}
	if err != nil {
		return nil, err
	}
	if err := from.subscribe(ctx, cmp.Or(b.From.Subscription, b.subscriptionName()), selects); err != nil {
		from.close()
		return nil, err
	}
	return startInbox(from, wanted, b.log), nil
}

func dialFeed(ctx context.Context, from End, clientID, selects string) (opened remoteFeed, err error) {
	var kind flavour
	if from.Remote.speaksAMQP() {
		end, err := dialAMQP(ctx, from, cmp.Or(clientID, anonymousID()))
		if err != nil {
			return nil, err
		}
		opened, kind = &amqpFeed{amqpEnd: end}, end.flavour
	} else {
		end, err := dialSTOMP(ctx, from, clientID)
		if err != nil {
			return nil, err
		}
		opened, kind = &stompFeed{stompEnd: end}, end.flavour
	}
	if err := kind.checkSource(from, selects); err != nil {
		opened.close()
		return nil, err
	}
	return opened, nil
}

// Check logs in at each remote end, and neither sends nor subscribes.
func Check(specs []Spec) error {
	ctx, cancel := context.WithTimeout(context.Background(), dialTimeout)
	defer cancel()
	problems := make([]error, 2*len(specs))
	var running sync.WaitGroup
	for i, s := range specs {
		try := func(at int, end End, dial func() (connected, error)) {
			if end.Remote == nil {
				return
			}
			running.Go(func() {
				if opened, err := dial(); err != nil {
					problems[at] = fmt.Errorf("bridge %s: %s: %w", s.Name, end, err)
				} else {
					opened.close()
				}
			})
		}
		try(2*i, s.From, func() (connected, error) { return dialFeed(ctx, s.From, "", marksOf(s, specs).narrow(s.Selector)) })
		try(2*i+1, s.To, func() (connected, error) { return dialTarget(ctx, s.To) })
	}
	running.Wait()
	return errors.Join(problems...)
}
