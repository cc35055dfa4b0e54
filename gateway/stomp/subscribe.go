package stomp

import (
	"cmp"
	"errors"
	"fmt"

	"jmsgate/gateway/dialect"
	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
)

// subscription is the label of a consumer.
type subscription struct {
	id          string
	destination string
	echo        *dialect.Echo
	consumer    *semantics.Consumer
	naming      naming
	// opening begins each of its MESSAGE frames.
	opening  []byte
	needsAck bool
}

func (c *connection) subscribe(f *frame.Frame) error {
	var hs dialect.Headers
	if err := readSubscriptionHeaders(&hs, f); err != nil {
		return err
	}
	if !hs[dialect.Destination].Present() {
		return missingHeader(f, "destination")
	}
	sub := &subscription{id: subscriptionID(&hs), destination: hs[dialect.Destination].Text()}
	spec, specErr := c.readTerms(&hs)
	kind, kindErr := statedKind(hs[dialect.DestinationType])
	err := cmp.Or(specErr, kindErr, checkTransformation(hs[dialect.Transformation]))
	if err == nil {
		sub.echo, err = c.names().Source(sub.destination, kind, &spec)
	}
	if err == nil && (spec.From.Kind == semantics.Topic || spec.From.Kind == semantics.TempTopic) {
		sub.naming, err = c.readNaming(&hs)
		spec.Subscription, spec.Durable, spec.Shared = sub.naming.name, sub.naming.durable, sub.naming.shared
	}
	if err != nil {
		return err
	}
	return c.open(sub, spec)
}

func subscriptionID(hs *dialect.Headers) string {
	return cmp.Or(hs[dialect.SubscriptionID].Text(), hs[dialect.Destination].Text())
}

func (c *connection) open(sub *subscription, spec semantics.ConsumerSpec) (err error) {
	if err := checkID("subscription", len(sub.id)); err != nil {
		return err
	}
	c.replaceImplicit(spec.From)
	for _, from := range spec.Also {
		c.replaceImplicit(from)
	}
	if c.subscriptions[sub.id] != nil {
		return fmt.Errorf("the subscription id %.80q is already in use on this connection", sub.id)
	}
	sub.needsAck = c.version == frame.V12 && spec.Mode != semantics.AutoAck
	sub.opening = frame.AppendHeader(frame.AppendCommand(nil, frame.Message), c.version, "subscription", sub.id)
	spec.Label = sub
	if sub.consumer, err = c.session.Subscribe(spec); err == nil {
		c.subscriptions[sub.id] = sub
	}
	return err
}

func (c *connection) close(sub *subscription) {
	c.session.Unsubscribe(sub.consumer)
	delete(c.subscriptions, sub.id)
}

func (c *connection) readTerms(hs *dialect.Headers) (spec semantics.ConsumerSpec, err error) {
	var errs [4]error
	spec.Selector = hs[dialect.Selector].Text()
	spec.Mode, errs[0] = readAckMode(hs[dialect.AckMode])
	spec.Prefetch, spec.PrefetchBytes, errs[1] = c.dialect.ReadPrefetch(hs[dialect.Prefetch])
	spec.Browse, errs[2] = hs[dialect.Browser].Flag(false)
	errs[3] = hs.ReadStanding(&spec)
	return spec, cmp.Or(errs[:]...)
}

func readAckMode(h dialect.Header) (semantics.AckMode, error) {
	switch {
	case !h.Present(), h.Is("auto"):
		return semantics.AutoAck, nil
	case h.Is("client"):
		return semantics.CumulativeAck, nil
	case h.Is("client-individual"):
		return semantics.IndividualAck, nil
	}
	return 0, h.Bad("auto, client or client-individual")
}

// unsubscribe detaches. With the headers that name a durable subscription it also
// deletes, for which the subscription need not be attached.
func (c *connection) unsubscribe(f *frame.Frame) error {
	var hs dialect.Headers
	if err := readSubscriptionHeaders(&hs, f); err != nil {
		return err
	}
	attached := c.namedSubscriptions(&hs)
	doomed := nameToDelete(&hs, attached)
	for _, sub := range attached {
		c.close(sub)
	}
	switch {
	case doomed != "":
		err := c.session.DeleteSubscription(doomed, false)
		if c.dialect.SharesNames && errors.Is(err, semantics.ErrNotFound) {
			return nil
		}
		return err
	case len(attached) > 0:
		return nil
	case subscriptionID(&hs) == "":
		return missingHeader(f, "id")
	default:
		return fmt.Errorf("there is no subscription %.80q on this connection", subscriptionID(&hs))
	}
}

// namedSubscriptions goes by id or, as STOMP 1.0 allows, by destination.
func (c *connection) namedSubscriptions(hs *dialect.Headers) (named []*subscription) {
	if id := hs[dialect.SubscriptionID].Text(); id != "" {
		if sub := c.subscriptions[id]; sub != nil {
			named = append(named, sub)
		}
		return named
	}
	for _, sub := range c.subscriptions {
		if sub.destination == hs[dialect.Destination].Text() {
			named = append(named, sub)
		}
	}
	return named
}
