package amqpclient

import (
	"errors"

	"jmsgate/gateway/amqp/codec"
)

// Link is an attached sender or receiver.
type Link struct {
	// MaxSize bounds an encoded message, unless it is 0.
	MaxSize uint64
	// Filtered says that the peer applies the filter of a source.
	Filtered bool

	handle   uint32
	receives bool
	// Credit ends when count, that of the deliveries, reaches creditEnd.
	count, creditEnd uint32
}

// Attach opens a receiver from a source, or a sender to a target. No Send may be under way.
func (c *Conn) Attach(name string, at codec.Terminus) (*Link, error) {
	l := &Link{handle: uint32(len(c.links)), receives: at.Kind == codec.Source}
	source, target, count := (&codec.Terminus{Kind: codec.Source}).Value(), at.Value(), codec.NewUint(0)
	if at.Kind == codec.Coordinator {
		target = codec.NewComposite(codec.Coordinator, at.Capabilities)
	} else if l.receives {
		source, target, count = at.Value(), (&codec.Terminus{Kind: codec.Target}).Value(), nil
	}
	c.post(codec.AttachFrame, codec.NewString(name), codec.NewUint(l.handle), codec.NewBool(l.receives),
		codec.NewFixed(codec.Ubyte, codec.SendUnsettled), nil, source, target, nil, nil, count)
	fields, err := c.await(codec.AttachFrame)
	if err != nil {
		return nil, err
	}
	answer, err := codec.ParseAttach(fields)
	if err != nil {
		return nil, err
	}
	// A refusal has no terminus, and the detach that follows says why (part 2, §2.6.3).
	if l.receives && answer.Source.IsNull() || !l.receives && answer.Target.IsNull() {
		_, err := c.await(codec.DetachFrame)
		return nil, err
	}
	c.links[answer.Handle] = l
	items := fields.List()
	items.Skip(10)
	l.MaxSize, _ = items.Next().Unsigned()
	if !l.receives {
		return l, nil
	}
	if answer.SenderMode == codec.SendSettled {
		return nil, errors.New("the server would forget each message as it sent it")
	}
	granted, err := codec.ParseTerminus(answer.Source)
	filters := granted.Filter.Map()
	l.count, l.creditEnd, l.Filtered = answer.InitialDeliveryCount, answer.InitialDeliveryCount, filters.Left() > 0
	return l, err
}

// before compares serial numbers, which wrap round.
func before(a, b uint32) bool { return int32(a-b) < 0 }
