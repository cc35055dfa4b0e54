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

func (c *connection) names() dialect.Reader {
	return dialect.Reader{Dialect: c.dialect, Local: c.temporaryNamed, HasQueue: c.server.broker.HasQueue}
}

// temporaryNamed keeps each under the client's name for it, and under its real one.
func (c *connection) temporaryNamed(own semantics.Destination) (semantics.Destination, error) {
	key := semantics.Destination{Kind: own.Kind, Name: "/" + own.Name}
	if t := c.temporaries[key]; t != nil {
		return t.name, nil
	}
	c.retireTemporary()
	name, err := c.session.NewTemporary(own.Kind)
	if err != nil {
		return name, err
	}
	if c.temporaries == nil {
		c.temporaries = map[semantics.Destination]*temporary{}
	}
	t := &temporary{key: key, name: name}
	c.temporaries[key], c.temporaries[name] = t, t
	c.sender.temporaries = append(c.sender.temporaries, t)
	return name, nil
}

// retireTemporary ends the oldest that no SUBSCRIBE has, once there are very many. STOMP has
// no way to delete one, and programs that name one for each request must be able to go on.
func (c *connection) retireTemporary() {
	s := &c.sender
	for tries := 0; tries < 4 && len(s.temporaries) >= c.server.broker.Limits().MaxSubscriptions/2+1; tries++ {
		t := s.temporaries[0]
		s.temporaries[0], s.temporaries = nil, s.temporaries[1:]
		c.replaceImplicit(t.name)
		if c.session.DeleteTemporary(t.name) != nil {
			s.temporaries = append(s.temporaries, t)
			continue
		}
		delete(c.temporaries, t.key)
		delete(c.temporaries, t.name)
		s.toText = ""
	}
}

// replyTo returns the stored form of a reply address. As on RabbitMQ, naming a temporary
// queue there may subscribe to it.
func (c *connection) replyTo(text []byte) ([]byte, error) {
	stored, own, err := c.names().ReplyTo(text)
	if err != nil || own.Kind != semantics.TempQueue || !c.dialect.ImplicitReplies {
		return stored, err
	}
	if t := c.temporaries[own]; !t.subscribed {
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
	t := c.temporaries[from]
	if t == nil {
		return
	}
	if t.implicit != nil && c.subscriptions[t.implicit.id] == t.implicit {
		c.close(t.implicit)
	}
	t.implicit, t.subscribed = nil, true
}
