package amqp

import (
	"cmp"
	"errors"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/gateway/amqp/message"
	"jmsgate/semantics"
)

// incoming is the delivery of which a producer is sending the frames.
type incoming struct {
	begun       bool
	id          uint32
	settled     bool
	transaction *transaction
	// payload has the earlier frames, unless there is a refusal.
	payload []byte
	refusal error
}

func (c *connection) maxMessageSize() int {
	return c.server.broker.Limits().MaxMessageSize + message.MaxHeadSize
}

func (c *connection) transfer(ch *channel, f *codec.Frame) error {
	t, err := codec.ParseTransfer(f.Fields)
	if err != nil {
		return err
	}
	ch.nextIncoming.Add(1)
	l, err := ch.link(t.Handle)
	switch {
	case err != nil:
		return err
	case l.closed:
		if tx, _ := c.transactionOf(ch, &t); tx != nil {
			tx.doom(illegalState.errorf("one of its messages came on a link that the gateway had detached"))
		}
		return nil
	case l.producer == nil:
		return illegalState.errorf("a transfer came on the handle %d, on which the client receives", t.Handle)
	}
	p, payload := l.producer, f.Payload
	if err := c.noteTransfer(p, &t); err != nil {
		return err
	}
	if t.More || p.incoming.payload != nil {
		payload = c.assemble(&p.incoming, payload)
	}
	if t.More && !t.Aborted {
		return nil
	}
	in := c.dropIncoming(p)
	if !t.Aborted {
		c.take(p, &in, payload)
	}
	p.deliveryCount++
	if p.sinceGrant++; p.sinceGrant >= creditStep && !l.closed {
		c.giveCredit(p)
	}
	return nil
}

// noteTransfer records what a frame says of its delivery.
func (c *connection) noteTransfer(p *producer, t *codec.Transfer) error {
	in := &p.incoming
	switch {
	case !in.begun && !t.HasID:
		return codec.Malformed("the first transfer of a delivery has no delivery-id")
	case !in.begun:
		in.begun, in.id = true, t.DeliveryID
	case t.HasID && t.DeliveryID != in.id:
		return illegalState.errorf("delivery %d began on a link before delivery %d had ended", t.DeliveryID, in.id)
	}
	in.settled = in.settled || t.Settled
	if in.transaction == nil && in.refusal == nil {
		if in.transaction, in.refusal = c.transactionOf(p.channel, t); in.transaction != nil {
			in.transaction.unfinished++
		}
	}
	if t.Format != 0 {
		in.refusal = notImplemented.errorf("message-format %#x is not supported", t.Format)
	}
	return nil
}

// transactionOf gives nil for a frame that names none.
func (c *connection) transactionOf(ch *channel, t *codec.Transfer) (*transaction, error) {
	kind, state := t.State.Described()
	if kind != codec.TransactionalState {
		return nil, nil
	}
	fields := state.List()
	return c.findTransaction(ch, fields.Bytes())
}

// assemble adds a frame, and returns all that has come. The rest of a refused message is passed over.
func (c *connection) assemble(in *incoming, part []byte) []byte {
	size, limit := len(in.payload)+len(part), c.maxMessageSize()
	switch {
	case in.refusal != nil:
	case size > limit:
		in.refusal = messageTooLarge.errorf("the message is too large: the limit for a body is %d bytes", limit-message.MaxHeadSize)
	case c.assembling+len(part) > 2*limit:
		in.refusal = limitExceeded.errorf("the unfinished messages of a connection may have %d bytes together", 2*limit)
	default:
		if size > cap(in.payload) {
			in.payload = append(make([]byte, 0, min(2*size, limit)), in.payload...)
		}
		in.payload, c.assembling = append(in.payload, part...), c.assembling+len(part)
		return in.payload
	}
	in.payload, c.assembling = nil, c.assembling-len(in.payload)
	return nil
}

func (c *connection) dropIncoming(p *producer) incoming {
	in := p.incoming
	p.incoming, c.assembling = incoming{}, c.assembling-len(in.payload)
	if in.transaction != nil {
		in.transaction.unfinished--
	}
	return in
}

// take acts on a whole delivery, and answers it.
func (c *connection) take(p *producer, in *incoming, payload []byte) {
	var state codec.Value
	err := in.refusal
	if err == nil && p.coordinates {
		state, err = c.coordinate(p, payload)
	} else if err == nil {
		err = c.send(p, payload, in.transaction)
	}
	switch {
	case err != nil:
		c.refuse(p, in, err)
	case in.settled:
	case state != nil:
		c.reply(p.appendDisposition(nil, in.id, in.id, state))
	default:
		c.accept(p, in.id, in.transaction)
	}
}

func (c *connection) refuse(p *producer, in *incoming, cause error) {
	state := codec.NewComposite(codec.Rejected, c.encodeError(cause))
	if tx := in.transaction; tx != nil {
		// A client may commit without waiting for this answer.
		tx.doom(cause)
		state = tx.state(state)
	}
	switch {
	case !in.settled:
		c.logRefusal("rejected a message", cmp.Or(p.address, c.sender.to.text), cause)
		c.reply(p.appendDisposition(nil, in.id, in.id, state))
	case errors.Is(cause, semantics.ErrEnded) && p.targets == nil:
		c.conn.Log().Warn("dropped a settled reply", "cause", cause)
	default: // the only way to tell a client that wants no answer
		c.failLink(p.link, cause)
	}
}
