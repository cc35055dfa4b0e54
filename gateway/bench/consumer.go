package bench

import (
	"errors"
	"fmt"
	"time"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

// consumer receives, checks and acknowledges on one connection.
type consumer struct {
	run    *run
	index  int
	conn   *client.Conn
	stride int64 // between the sequences that are meant for it

	streams []stream    // by producer
	touched []int       // the producers that this read brought messages from
	last    frame.Frame // what a cumulative ACK is owed for, if it has headers

	latencies histogram
	leftovers int64
	// refused and returned count the NACKs, and the messages that came again.
	refused, returned int64
}

// stream is one producer's messages as one consumer sees them.
type stream struct {
	next       int64   // the least sequence that may come
	byPriority []int64 // the same for each priority, if they differ
	touched    bool
	arrived    []int64 // in this read, where consumers compete
}

func newConsumer(r *run, index int, conn *client.Conn) *consumer {
	c := &consumer{run: r, index: index, conn: conn, stride: 1, streams: make([]stream, r.Producers)}
	if r.Selectors {
		c.stride = int64(r.Consumers)
	}
	for i := range c.streams {
		c.streams[i].next = firstSequence(r.Options, index)
		if r.Priorities {
			c.streams[i].byPriority = make([]int64, priorities)
		}
	}
	return c
}

// consume runs until the receipt for its DISCONNECT, so that a duplicate after the
// last message is noticed too.
func (c *consumer) consume() error {
	for {
		done, err := c.takeBuffered()
		if err == nil {
			err = c.finishRead()
		}
		if done || err != nil {
			return err
		}
		if err := c.conn.Fill(); err != nil {
			return err
		}
	}
}

func (c *consumer) takeBuffered() (done bool, err error) {
	now := c.run.now()
	for {
		f, err := c.conn.Next()
		if f == nil {
			return false, err
		}
		if f.Command != frame.Message {
			return isGoodbye(f), unexpectedUnlessGoodbye(f)
		}
		if err := c.take(f, now); err != nil {
			return false, err
		}
	}
}

// take checks and settles a message.
func (c *consumer) take(f *frame.Frame, now time.Duration) error {
	s, err := c.run.bodies.check(f.Body)
	switch {
	case errors.Is(err, errLeftover):
		c.leftovers++
	case err != nil:
		return err
	case c.run.Nack && string(f.Get("redelivered")) != "true":
		c.refused++
		c.conn.Nack(f)
		return nil
	default:
		if err := c.check(f, s, now); err != nil {
			return err
		}
		if c.returned++; int64(s.sentAt) >= c.run.measuredFrom.Load() {
			c.latencies.add(now - s.sentAt)
		}
	}
	switch c.run.Ack {
	case ackIndividual:
		c.conn.Ack(f)
	case ackCumulative:
		c.last.Headers = append(c.last.Headers[:0], f.Headers...)
	}
	return nil
}

// finishRead writes the acknowledgements of a whole read at once. It does so
// before it publishes, so that they precede the DISCONNECT.
func (c *consumer) finishRead() error {
	if len(c.last.Headers) > 0 {
		c.conn.Ack(&c.last)
		c.last.Headers = c.last.Headers[:0]
	}
	if c.run.Ack != ackAuto {
		_ = c.conn.Flush() // the next read fails too, and with the server's reason
	}
	for _, producer := range c.touched {
		if err := c.publish(producer); err != nil {
			return err
		}
	}
	c.touched = c.touched[:0]
	return nil
}

func (c *consumer) publish(producer int) error {
	stream, ledger := &c.streams[producer], c.run.ledgers[producer]
	arrived := stream.arrived
	stream.touched, stream.arrived = false, arrived[:0]
	if ledger.shared == nil {
		ledger.advance(c.index, stream.next)
	} else if repeated, ok := ledger.record(arrived); !ok {
		return fmt.Errorf("%w: %v came again", ErrDuplicated, stamp{producer: producer, sequence: repeated})
	}
	return nil
}
