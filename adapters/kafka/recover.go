package kafka

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/table"
)

// longestTransaction is the longest timeout that brokers take by default.
const longestTransaction = 15 * time.Minute

func always(error) bool { return true }

func (o Options) transactionalID(gateway string, i int) string {
	return fmt.Sprintf("%sgateway.%s.%d", o.Prefix, gateway, i)
}

// join takes a new identity.
func (c *committer) join(ctx context.Context) error {
	c.closeProducers()
	c.gateway = rand.Text()[:16]
	// Before joining, so that whoever deposes this gateway fences it for good.
	for i := range producerCount {
		if err := fetch.Retry(ctx, fetch.Passing, func() error { return c.startProducer(ctx, i) }); err != nil {
			return err
		}
	}
	if err := c.presence.join(ctx, c.gateway); err != nil {
		return err
	}
	c.ledger.mu.Lock()
	defer c.ledger.mu.Unlock()
	c.ledger.gateway = c.gateway
	return nil
}

func (c *committer) rejoin(ctx context.Context) {
	c.Log.Error("this gateway has lost its claims on Kafka", "cause", errDeposed)
	c.persist(ctx, c.join)
}

// persist tries until it works or the backend closes.
func (c *committer) persist(ctx context.Context, try func(context.Context) error) bool {
	return nil == fetch.Retry(ctx, always, func() error {
		bounded, cancel := context.WithTimeout(ctx, max(c.Timeout, connectTimeout))
		defer cancel()
		return try(bounded)
	})
}

// startProducer ends whatever transaction the id has open, one way or the other.
func (c *committer) startProducer(ctx context.Context, i int) (err error) {
	if c.producers[i] != nil {
		c.producers[i].Close()
	}
	id := c.transactionalID(c.gateway, i)
	timeout := min(max(c.Timeout, 10*time.Second), longestTransaction)
	// Flush sends a transaction's records, all at once.
	c.producers[i], err = c.newProducer(kgo.TransactionalID(id), kgo.ManualFlushing(), kgo.TransactionTimeout(timeout))
	if err == nil {
		_, _, err = c.producers[i].ProducerID(ctx)
	}
	if err != nil {
		return fmt.Errorf("starting the transactional id %s: %w", id, err)
	}
	return nil
}

func (c *committer) closeProducers() {
	for i, producer := range c.producers {
		if producer != nil {
			producer.Close()
			c.producers[i] = nil
		}
	}
}

// recover settles a transaction that failed. Kafka reports a takeover just as it does
// a transaction that timed out in an outage, so only the list of gateways can tell
// them apart. A deposer changes that list before it fences, and we read it after
// starting the id again: either we see the change, or the fence is still to come.
func (c *committer) recover(ctx context.Context, t *transaction, sends []send, asked bool, cause error) {
	again := !c.ledger.noteTrouble(cause)
	if !again && ctx.Err() == nil {
		c.Log.Warn("a Kafka transaction failed", "error", cause)
	}
	var member, stored bool
	settled := c.persist(ctx, func(ctx context.Context) (err error) {
		if err = c.startProducer(ctx, int(c.number%producerCount)); err == nil && asked {
			stored, err = c.readBack(ctx)
		}
		if err == nil {
			member, err = c.presence.isMember(ctx, c.gateway)
		}
		return err
	})
	switch {
	case stored:
		c.succeed(t, sends)
	case !settled:
		c.ledger.undecided(t, errClosed)
	case member || !asked:
		c.ledger.aborted(t, cause)
	}
	if settled && !member {
		c.ledger.depose()
		if asked && !stored { // the deposer may have removed the row that would tell
			c.ledger.undecided(t, errDeposed)
		}
		c.rejoin(ctx)
	} else if again && !stored {
		fetch.Pause(ctx, fetch.RetryPause)
	}
}

func (c *committer) readBack(ctx context.Context) (stored bool, err error) {
	key, number := c.numberRow()
	err = c.state.Read(ctx, func(rows table.Rows) { stored = bytes.Equal(rows[key.Group][key.Item].Value, number) })
	return stored, err
}
