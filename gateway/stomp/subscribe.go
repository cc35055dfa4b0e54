package stomp

import (
	"cmp"
	"errors"
	"fmt"

	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
)

// maxPrefetch stands in for any larger prefetch, and for none.
const maxPrefetch = 1_000_000

// subscription is the label of a consumer.
type subscription struct {
	id          string
	destination string
	consumer    *semantics.Consumer
	durable     bool
	// opening begins each of its MESSAGE frames.
	opening  []byte
	needsAck bool
}

func (c *connection) subscribe(f *frame.Frame) error {
	var hs headers
	if _, err := hs.read(f, subscribeSpellings, nil); err != nil {
		return err
	}
	spec, err := c.consumerSpec(f, &hs)
	if err != nil {
		return err
	}
	sub := &subscription{
		id:          cmp.Or(hs[subscriptionID].text(), hs[destination].text()),
		destination: hs[destination].text(),
		durable:     spec.Durable,
		needsAck:    c.version == frame.V12 && spec.Mode != semantics.AutoAck,
	}
	if err := checkID("subscription", len(sub.id)); err != nil {
		return err
	}
	if c.subscriptions[sub.id] != nil {
		return fmt.Errorf("the subscription id %.80q is already in use on this connection", sub.id)
	}
	sub.opening = frame.AppendHeader(frame.AppendCommand(nil, frame.Message), c.version, "subscription", sub.id)
	spec.Label = sub
	if sub.consumer, err = c.session.Subscribe(spec); err != nil {
		return err
	}
	c.subscriptions[sub.id] = sub
	return nil
}

func (c *connection) consumerSpec(f *frame.Frame, hs *headers) (spec semantics.ConsumerSpec, err error) {
	if spec.From, err = hs.source(f); err != nil {
		return spec, err
	}
	spec.Selector = hs[messageSelector].text()
	if spec.Mode, err = readAckMode(hs[ackMode]); err != nil {
		return spec, err
	}
	if spec.Prefetch, err = readPrefetch(hs[prefetch]); err != nil || spec.From.Kind != semantics.Topic {
		return spec, err
	}
	name := hs[subscriptionName]
	isDurable, durableErr := hs[durable].flag()
	isShared, sharedErr := hs[shared].flag()
	spec.Subscription, spec.Durable, spec.Shared = name.text(), isDurable || name.durable, isShared || name.shared
	switch {
	case durableErr != nil || sharedErr != nil:
		return spec, cmp.Or(durableErr, sharedErr)
	case (spec.Durable || spec.Shared) && !name.present():
		return spec, errors.New("a durable or shared subscription needs the header subscription-name")
	case spec.Durable && !spec.Shared && !name.durable && c.session.ClientID() == "":
		return spec, errors.New("a durable subscription needs a client-id on CONNECT, unless it has shared:true")
	}
	return spec, nil
}

func readAckMode(h header) (semantics.AckMode, error) {
	switch {
	case !h.present(), h.is("auto"):
		return semantics.AutoAck, nil
	case h.is("client"):
		return semantics.CumulativeAck, nil
	case h.is("client-individual"):
		return semantics.IndividualAck, nil
	}
	return 0, h.bad("auto, client or client-individual")
}

func readPrefetch(h header) (int, error) {
	const want = "a whole number, and not negative"
	switch n, err := h.number(semantics.DefaultPrefetch, want); {
	case err != nil || n < 0:
		return 0, h.bad(want)
	case n == 0 && h.zeroIsUnlimited:
		return maxPrefetch, nil
	default:
		return int(min(max(n, 1), maxPrefetch)), nil
	}
}

// unsubscribe detaches. With a subscription's name it also deletes, for which the
// subscription need not be attached.
func (c *connection) unsubscribe(f *frame.Frame) error {
	var hs headers
	if _, err := hs.read(f, subscribeSpellings, nil); err != nil {
		return err
	}
	named := c.namedSubscriptions(&hs)
	deletes := hs[subscriptionName].present()
	for _, sub := range named {
		c.session.Unsubscribe(sub.consumer)
		delete(c.subscriptions, sub.id)
		deletes = deletes && sub.durable
	}
	switch {
	case deletes:
		return c.session.DeleteSubscription(hs[subscriptionName].text())
	case len(named) > 0:
		return nil
	case !hs[subscriptionID].present() && !hs[destination].present():
		return missingHeader(f, "id")
	default:
		return fmt.Errorf("there is no subscription %.80q on this connection", cmp.Or(hs[subscriptionID].text(), hs[destination].text()))
	}
}

// namedSubscriptions goes by id or, as STOMP 1.0 allows, by destination.
func (c *connection) namedSubscriptions(hs *headers) (named []*subscription) {
	if id := hs[subscriptionID].text(); id != "" {
		if sub := c.subscriptions[id]; sub != nil {
			named = append(named, sub)
		}
		return named
	}
	for _, sub := range c.subscriptions {
		if sub.destination == hs[destination].text() {
			named = append(named, sub)
		}
	}
	return named
}
