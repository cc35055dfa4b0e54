package amqp

import (
	"jmsgate/gateway/amqp/codec"
	"jmsgate/semantics"
)

var failedState = codec.NewComposite(codec.Modified, codec.NewBool(true))

// outcomeOf returns false for a state that is no outcome (part 3, §3.4).
func outcomeOf(state codec.Value) (outcome semantics.Outcome, ok bool) {
	switch kind, list := state.Described(); kind {
	case codec.Accepted:
		return semantics.Accepted, true
	case codec.Rejected:
		return semantics.Rejected, true
	case codec.Released:
		return semantics.Released, true
	case codec.Modified:
		fields := list.List()
		switch failed, notHere := fields.Bool(), fields.Bool(); {
		case notHere:
			return semantics.Declined, true
		case failed:
			return semantics.Failed, true
		}
		return semantics.Released, true
	}
	return 0, false
}

func (c *connection) disposition(ch *channel, f *codec.Frame) error {
	d, err := codec.ParseDisposition(f.Fields)
	if err != nil || !d.Receiver { // the gateway keeps nothing for a sender to settle
		return err
	}
	var tx *transaction
	if kind, state := d.State.Described(); kind == codec.TransactionalState {
		fields := state.List()
		tx, err = c.findTransaction(ch, fields.Bytes())
		if d.State = fields.Next(); err != nil { // its transaction cannot be committed
			d.State = failedState
		}
	}
	outcome, stated := outcomeOf(d.State)
	if !stated && !d.Settled {
		return nil
	}
	if c.answer(ch, &d, outcome, stated, tx); !d.Settled {
		c.settle(ch, d, tx)
	}
	return nil
}

func (c *connection) answer(ch *channel, d *codec.Disposition, outcome semantics.Outcome, stated bool, tx *transaction) {
	c.mu.Lock()
	c.answered = ch.unsettled.take(c.answered[:0], d.First, d.Last)
	if outcome == semantics.Released && len(c.answered) == 1 && c.listenerThrew(ch, c.answered[0]) {
		outcome = semantics.Failed
	}
	c.mu.Unlock()
	var work *semantics.Transaction
	if tx != nil {
		work = tx.work
	}
	for _, delivery := range c.answered {
		if !stated {
			outcome = delivery.consumer.defaultOutcome
		}
		if err := c.session.Answer(delivery.consumer.inner, delivery.tag, outcome, work); err != nil {
			tx.doom(err) // only a transaction can fail, by growing too large
		}
	}
}

// listenerThrew reads a release from Qpid JMS, which says the same of a message whose listener
// threw as of unseen prefetch. It releases prefetch only in a transacted session, or when
// a consumer closes: after a drain, or behind a message that is not yet acknowledged.
func (c *connection) listenerThrew(ch *channel, released delivery) bool {
	return c.jms && !ch.transacted && !released.consumer.drain && !ch.unsettled.hasOlder(released)
}

// settle answers an outcome that the client has left unsettled, once it has had its effect.
func (c *connection) settle(ch *channel, d codec.Disposition, tx *transaction) {
	kind, _ := d.State.Described()
	d.Receiver, d.Settled, d.State = false, true, codec.NewComposite(kind)
	if tx == nil {
		c.reply(d.Append(nil, ch.number))
		return
	}
	if len(c.answered) == 0 {
		return
	}
	tx.unsettled = append(tx.unsettled, func(committed bool) {
		if !committed {
			d.State = failedState
		}
		if c.channels[ch.number] == ch {
			c.reply(d.Append(nil, ch.number))
		}
	})
}
