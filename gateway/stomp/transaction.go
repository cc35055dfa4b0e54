package stomp

import (
	"fmt"

	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
)

// transaction returns nil if name is.
func (c *connection) transaction(name []byte) (*semantics.Transaction, error) {
	if name == nil {
		return nil, nil
	}
	tx := c.transactions[string(name)]
	if tx == nil {
		return nil, fmt.Errorf("the transaction %.80q is not open", name)
	}
	return tx, nil
}

func (c *connection) begin(f *frame.Frame) error {
	name := f.Get("transaction")
	if name == nil {
		return missingHeader(f, "transaction")
	}
	if err := checkID("transaction", len(name)); err != nil {
		return err
	}
	if c.transactions[string(name)] != nil {
		return fmt.Errorf("the transaction %.80q is already open", name)
	}
	tx, err := c.session.Begin()
	if err == nil {
		c.transactions[string(name)] = tx
	}
	return err
}

// conclude handles COMMIT and ABORT.
func (c *connection) conclude(f *frame.Frame) error {
	name := f.Get("transaction")
	if name == nil {
		return missingHeader(f, "transaction")
	}
	tx, err := c.transaction(name)
	if err != nil {
		return err
	}
	requeue, err := headerOf(f, "requeue").Flag(false)
	switch {
	case err != nil:
		return err
	case f.Command == frame.Commit:
		if err := c.session.Commit(tx); err != nil {
			return err
		}
	case requeue:
		c.session.Rollback(tx)
	default:
		c.session.Abort(tx)
	}
	delete(c.transactions, string(name))
	return nil
}
