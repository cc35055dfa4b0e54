package kafka

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/kafka/internal/table"
)

const (
	// lazyDelay gathers acknowledgements that no one waits for.
	lazyDelay = 50 * time.Millisecond
	// producerCount transactional ids take turns. A commit is confirmed before its
	// markers are written, and an id that is used again before then is held up for 20 ms.
	producerCount = 3
)

// committer runs the gateway's transactions, one at a time.
type committer struct {
	*Backend
	gateway   string
	producers [producerCount]*producer
	number    uint64 // of the last transaction
}

func (c *committer) run(ctx context.Context) {
	defer c.closeProducers()
	var lazily <-chan time.Time
	for ctx.Err() == nil {
		urgent, lazy := c.ledger.pending()
		switch {
		case c.presence.isDeposed(c.gateway):
			c.ledger.depose()
			c.rejoin(ctx)
			continue
		case lazy && lazily == nil:
			lazily = time.After(lazyDelay)
		}
		if !urgent {
			select {
			case <-lazily:
			case <-c.ledger.woken:
				continue
			case <-ctx.Done():
				return
			}
		}
		lazily = nil
		c.commit(ctx, c.ledger.begin())
	}
}

func (c *committer) commit(ctx context.Context, t *transaction) {
	if t.empty() {
		c.ledger.committed(t)
		return
	}
	c.number++
	if sends, asked, err := c.try(ctx, t); err != nil {
		c.recover(ctx, t, sends, asked, err)
	} else {
		c.succeed(t, sends)
		for _, j := range t.jobs {
			j.recycle()
		}
	}
}

func (c *committer) succeed(t *transaction, sends []send) {
	c.noteWritten(sends)
	c.trimmer.raise(t.floors)
	c.ledger.committed(t)
}

func (c *committer) forgetDeletedTopics() {
	c.ledger.mu.Lock()
	topics := c.ledger.deletedTopics
	c.ledger.deletedTopics = nil
	c.ledger.mu.Unlock()
	for _, topic := range topics {
		for _, producer := range c.producers {
			producer.forget(topic)
		}
	}
}

// errRemade leaves it to recover to replace a producer, as that could undo a fence.
var errRemade = errors.New("one of its topics was made again")

func (c *committer) numberRow() (table.Key, []byte) {
	return table.Key{Group: commitRows, Item: c.gateway}, strconv.AppendUint(nil, c.number, 10)
}

// try runs a transaction. asked says that the commit was asked for, so that an
// error leaves the outcome unknown.
func (c *committer) try(ctx context.Context, t *transaction) (sends []send, asked bool, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, c.errTimeout())
	defer cancel()
	sends = t.sends()
	c.forgetDeletedTopics()
	producer := c.producers[c.number%producerCount]
	if producer.meet(c.reader, sends); producer.stale.Load() {
		return nil, false, errRemade
	}
	if err := producer.BeginTransaction(); err != nil {
		return nil, false, err
	}
	failed := make(chan error, 1)
	answered := func(r *kgo.Record, err error) {
		if err != nil && len(failed) == 0 {
			failed <- failureOf(sends, r, err)
		}
	}
	for _, s := range sends {
		producer.Produce(ctx, s.record, answered)
	}
	for _, r := range c.bookkeepingOf(t) {
		producer.Produce(ctx, r, answered)
	}
	// EndTransaction would commit the rest of a transaction in which a record has failed.
	if producer.Flush(ctx) != nil {
		return nil, false, context.Cause(ctx)
	}
	if len(failed) > 0 {
		return nil, false, <-failed
	}
	return sends, true, producer.EndTransaction(ctx, kgo.TryCommit)
}

func (c *committer) bookkeepingOf(t *transaction) (records []*kgo.Record) {
	for key, value := range t.rows {
		records = append(records, table.Record(c.stateTopic(), key, value))
	}
	for _, key := range t.spent {
		records = append(records, &kgo.Record{Topic: c.heldTopic(), Key: []byte(key)})
	}
	key, number := c.numberRow()
	return append(records, table.Record(c.stateTopic(), key, number))
}
