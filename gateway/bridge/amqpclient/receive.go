package amqpclient

import "jmsgate/gateway/amqp/codec"

const credit = 2048

var accepted = codec.NewComposite(codec.Accepted)

// Delivery is a message that waits for Accept.
type Delivery struct {
	ID uint32
	// Payload is valid until the next Receive, and nil if the message was too large.
	Payload []byte
}

// Receive waits for the next message of the receiver. Credit follows what has been received.
func (c *Conn) Receive(l *Link, maxSize int) (d Delivery, err error) {
	for f, size, begun := new(codec.Frame), 0, false; ; {
		c.topUp(l)
		if err := c.read(f); err != nil {
			return d, err
		}
		if f.Kind != codec.TransferFrame {
			continue
		}
		c.nextIncoming++
		t, err := codec.ParseTransfer(f.Fields)
		if err != nil {
			return d, err
		}
		if !begun {
			d.ID, begun = t.DeliveryID, true
			l.count++
		}
		switch size += len(f.Payload); {
		case t.Aborted:
			d.Payload, size, begun = nil, 0, false
		case size > maxSize:
			d.Payload = nil
		case d.Payload == nil && !t.More:
			d.Payload = f.Payload
		default:
			d.Payload = append(d.Payload, f.Payload...)
		}
		if begun && !t.More {
			return d, nil
		}
	}
}

func (c *Conn) topUp(l *Link) {
	if before(l.count+credit/2, l.creditEnd) {
		return
	}
	l.creditEnd = l.count + credit
	flow := codec.Flow{
		NextIncomingID: c.nextIncoming, IncomingWindow: ownWindow, OutgoingWindow: ownWindow,
		HasLink: true, Handle: l.handle, DeliveryCount: l.count, LinkCredit: credit,
	}
	c.writer.post(flow.Append(nil, 0))
}

// Accept settles deliveries, whose ids are in order.
func (c *Conn) Accept(ids []uint32) {
	var out []byte
	for len(ids) > 0 {
		run := 1
		for run < len(ids) && ids[run] == ids[run-1]+1 {
			run++
		}
		out = (&codec.Disposition{Receiver: true, First: ids[0], Last: ids[run-1], Settled: true, State: accepted}).Append(out, 0)
		ids = ids[run:]
	}
	c.writer.post(out)
}
