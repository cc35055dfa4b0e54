package amqpclient

import (
	"bytes"
	"cmp"

	"jmsgate/gateway/amqp/codec"
)

// SendTogether is Send in a transaction (part 4). Unless it returns nil, the connection must be
// closed; the peer then has none of the batch or, if the answer to the commit was lost, all.
func (c *Conn) SendTogether(batch []Outgoing) (err error) {
	if c.coordinator == nil {
		coordinator := codec.Terminus{Kind: codec.Coordinator, Capabilities: codec.NewSymbols("amqp:local-transactions")}
		if c.coordinator, err = c.Attach("coordinator", coordinator); err != nil {
			return err
		}
	}
	id, err := c.control(codec.NewComposite(codec.Declare))
	if err != nil {
		return err
	}
	err = c.send(batch, codec.NewComposite(codec.TransactionalState, id))
	for i := 0; i < len(batch) && err == nil; i++ {
		err = batch[i].Outcome
	}
	if err == nil {
		_, err = c.control(codec.NewComposite(codec.Discharge, id, codec.NewBool(false)))
	}
	return err
}

// control returns the id of a transaction that it has declared.
func (c *Conn) control(request codec.Value) (id codec.Value, err error) {
	batch := []Outgoing{{Link: c.coordinator, Payload: codec.NewDescribed(codec.AMQPValue, request)}}
	err = c.Send(batch)
	return batch[0].declared, cmp.Or(err, batch[0].Outcome)
}

// outcomeOf reads a delivery's final state.
func outcomeOf(state codec.Value) (declared codec.Value, outcome error) {
	kind, list := state.Described()
	fields := list.List()
	if kind == codec.TransactionalState {
		fields.Skip(1)
		kind, list = fields.Next().Described()
		fields = list.List()
	}
	switch kind {
	case codec.Accepted:
		return nil, nil
	case codec.Declared:
		return bytes.Clone(fields.Next()), nil
	case codec.Rejected:
		return nil, errorIn(fields.Next(), "it rejected the message")
	case codec.Released:
		return nil, ErrReleased
	default:
		return nil, errorIn(nil, "it did not accept the message")
	}
}
