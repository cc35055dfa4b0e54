package stomp

import (
	"jmsgate/gateway/dialect"
	"jmsgate/semantics"
)

// temporary is a destination that the client has made by naming it.
type temporary struct {
	// key is what the client calls it.
	key, name semantics.Destination
	// implicit is the subscription that a reply-to made. Only the first use makes one.
	implicit   *subscription
	subscribed bool
}

// temporaries are those of one connection.
type temporaries struct {
	// byName has each under its key and under its name.
	byName      map[semantics.Destination]*temporary
	oldestFirst []*temporary
}

func (ts *temporaries) add(t *temporary) {
	if ts.byName == nil {
		ts.byName = map[semantics.Destination]*temporary{}
	}
	ts.byName[t.key], ts.byName[t.name], ts.oldestFirst = t, t, append(ts.oldestFirst, t)
}

func (ts *temporaries) takeOldest() *temporary {
	t := ts.oldestFirst[0]
	ts.oldestFirst[0], ts.oldestFirst = nil, ts.oldestFirst[1:]
	delete(ts.byName, t.key)
	delete(ts.byName, t.name)
	return t
}

func (c *connection) names() dialect.Reader {
	return dialect.Reader{Dialect: c.dialect, Local: c.temporaryNamed, HasQueue: c.server.broker.HasQueue}
}

func (c *connection) temporaryNamed(own semantics.Destination) (semantics.Destination, error) {
	key := semantics.Destination{Kind: own.Kind, Name: "/" + own.Name}
	if t := c.temporaries.byName[key]; t != nil {
		return t.name, nil
	}
	c.retireTemporary()
	name, err := c.session.NewTemporary(own.Kind)
	if err != nil {
		return name, err
	}
	c.temporaries.add(&temporary{key: key, name: name})
	return name, nil
}

// retireTemporary ends the oldest that no SUBSCRIBE has, once there are very many. STOMP has
// no way to delete one, and programs that name one for each request must be able to go on.
func (c *connection) retireTemporary() {
	ts := &c.temporaries
	for tries := 0; tries < 4 && len(ts.oldestFirst) >= c.server.broker.Limits().MaxSubscriptions/2+1; tries++ {
		c.replaceImplicit(ts.oldestFirst[0].name)
		if t := ts.takeOldest(); c.session.DeleteTemporary(t.name) != nil {
			ts.add(t)
		} else {
			c.sender.toText = ""
		}
	}
}

// replyTo returns the stored form of a reply address. As on RabbitMQ, naming a temporary
// queue there may subscribe to it.
func (c *connection) replyTo(text []byte) ([]byte, error) {
	stored, own, err := c.names().ReplyTo(text)
	if err != nil || own.Kind != semantics.TempQueue || !c.dialect.ImplicitReplies {
		return stored, err
	}
	if t := c.temporaries.byName[own]; !t.subscribed {
		spec := semantics.ConsumerSpec{Prefetch: 1}
		sub := &subscription{id: string(text), destination: string(text)}
		if sub.echo, err = c.names().Source(sub.destination, 0, &spec); err == nil {
			err = c.open(sub, spec)
		}
		t.implicit = sub
	}
	return stored, err
}

// replaceImplicit makes way for a subscription to a destination.
func (c *connection) replaceImplicit(from semantics.Destination) {
	t := c.temporaries.byName[from]
	if t == nil {
		return
	}
	if t.implicit != nil && c.subscriptions[t.implicit.id] == t.implicit {
		c.close(t.implicit)
	}
	t.implicit, t.subscribed = nil, true
}
