package amqp

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/semantics"
)

// transaction is one that a coordinator has declared (part 4).
type transaction struct {
	id          uint64
	coordinator *producer
	// work is nil once the transaction has been discharged.
	work *semantics.Transaction
	// accepted is the state of a message that has joined it.
	accepted codec.Value
	// doomed is the first refusal, which fails the commit.
	doomed error
	// unfinished counts its messages of which only some frames have come.
	unfinished int
	// unsettled are the client's dispositions that the gateway settles at the discharge.
	unsettled []func(committed bool)
}

const transactionIDSize = 8

var errUnknownTransaction = unknownTransaction.errorf("this connection has no open transaction with that id")

func (tx *transaction) wireID() codec.Value {
	return codec.NewBinary(binary.BigEndian.AppendUint64(nil, tx.id))
}

func (tx *transaction) state(outcome codec.Value) codec.Value {
	return codec.NewComposite(codec.TransactionalState, tx.wireID(), outcome)
}

func (tx *transaction) doom(cause error) { tx.doomed = cmp.Or(tx.doomed, cause) }

// open gives nil for no transaction.
func (tx *transaction) open() (*semantics.Transaction, error) {
	switch {
	case tx == nil:
		return nil, nil
	case tx.work == nil: // it was discharged between the frames of a message
		return nil, errUnknownTransaction
	}
	return tx.work, tx.doomed
}

func (c *connection) findTransaction(ch *channel, wireID []byte) (*transaction, error) {
	if len(wireID) != transactionIDSize {
		return nil, errUnknownTransaction
	}
	id := binary.BigEndian.Uint64(wireID)
	if last := ch.lastTransaction; last == nil || last.id != id || last.work == nil {
		if ch.lastTransaction = c.transactions[id]; ch.lastTransaction == nil {
			return nil, errUnknownTransaction
		}
	}
	return ch.lastTransaction, nil
}

// coordinate acts on a message to a coordinator. It returns the state of the answer, or nil for accepted.
func (c *connection) coordinate(p *producer, payload []byte) (codec.Value, error) {
	parser := &c.sender.parser
	defer parser.Reset()
	if err := parser.Parse(payload); err != nil {
		return nil, err
	}
	kind, list := parser.Value().Described()
	switch fields := list.List(); {
	case kind == codec.Declare && fields.Next().IsNull():
		return c.declare(p)
	case kind == codec.Declare:
		return nil, notImplemented.errorf("distributed (XA) transactions are not supported")
	case kind == codec.Discharge:
		tx, err := c.findTransaction(p.channel, fields.Bytes())
		if fail := fields.Bool(); err == nil && fields.Err() == nil {
			return nil, c.discharge(tx, fail)
		}
		return nil, cmp.Or(fields.Err(), err)
	}
	return nil, codec.Malformed("a message to a coordinator must be a declare or a discharge")
}

func (c *connection) declare(p *producer) (codec.Value, error) {
	work, err := c.session.Begin()
	if err != nil {
		return nil, err
	}
	c.lastTransaction++
	tx := &transaction{id: c.lastTransaction, coordinator: p, work: work}
	tx.accepted, c.transactions[tx.id] = tx.state(acceptedState), tx
	return codec.NewComposite(codec.Declared, tx.wireID()), nil
}

func (c *connection) discharge(tx *transaction, fail bool) (err error) {
	if c.acceptance.transaction == tx {
		tx.coordinator.commitsAhead = true
	}
	if tx.unfinished > 0 { // part 4, §4.4.1
		tx.doom(illegalState.errorf("one of its messages had not ended"))
	}
	if !fail {
		if err = tx.doomed; err == nil {
			err = c.session.Commit(tx.work)
		}
	}
	committed := !fail && err == nil
	if !committed {
		c.session.Rollback(tx.work)
	}
	for _, settle := range tx.unsettled {
		settle(committed)
	}
	tx.work, tx.unsettled = nil, nil
	delete(c.transactions, tx.id)
	if err == nil {
		return nil
	}
	err = fmt.Errorf("the transaction was rolled back: %w", err)
	if c.jms { // it reports the proper condition as a transaction in doubt, and any other as a rollback
		return err
	}
	return transactionRollback.of(err)
}

// rollBackAll follows the end of a coordinator's link.
func (c *connection) rollBackAll(coordinator *producer) {
	for _, tx := range c.transactions {
		if tx.coordinator == coordinator {
			_ = c.discharge(tx, true) // only a commit can fail
		}
	}
}
