package bench

import (
	"cmp"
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
}

// stream is one producer's messages as one consumer sees them.
type stream struct {
	next    int64 // the least sequence that may come
	touched bool
	arrived []int64 // in this read, where consumers compete
}

func newConsumer(r *run, index int, conn *client.Conn) *consumer {
	c := &consumer{run: r, index: index, conn: conn, stride: 1, streams: make([]stream, r.Producers)}
	if r.Selectors {
		c.stride = int64(r.Consumers)
	}
	for i := range c.streams {
		c.streams[i].next = firstSequence(r.Options, index)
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
	measuredFrom := time.Duration(c.run.measuredFrom.Load())
	for {
		f, err := c.conn.Next()
		if f == nil {
			return false, err
		}
		if f.Command != frame.Message {
			return isGoodbye(f), unexpectedUnlessGoodbye(f)
		}
		s, err := c.take(f)
		if err != nil {
			return false, err
		}
		if s.sentAt >= measuredFrom {
			c.latencies.add(now - s.sentAt)
		}
	}
}

// take checks and acknowledges a message. A leftover's stamp is zero.
func (c *consumer) take(f *frame.Frame) (stamp, error) {
	s, err := c.run.bodies.check(f.Body)
	if err == nil {
		err = c.checkOrder(f, s)
	} else if errors.Is(err, errLeftover) {
		c.leftovers++
		err = nil
	}
	if err != nil {
		return s, err
	}
	switch c.run.Ack {
	case ackIndividual:
		c.conn.Ack(f)
	case ackCumulative:
		c.last.Headers = append(c.last.Headers[:0], f.Headers...)
	}
	return s, nil
}

func (c *consumer) checkOrder(f *frame.Frame, s stamp) error {
	stream := &c.streams[s.producer]
	if c.run.keys() > 0 {
		stream.arrived = append(stream.arrived, s.sequence)
		if err := c.checkKey(f, s); err != nil {
			return err
		}
	} else if c.run.ledgers[s.producer].shared != nil {
		stream.arrived = append(stream.arrived, s.sequence)
		if s.sequence < stream.next { // a repeat, if the ledger says so
			return cmp.Or(c.publish(s.producer), fmt.Errorf("%w: %v came after its message %d", ErrOutOfOrder, s, stream.next-1))
		}
	} else if s.sequence != stream.next {
		return c.explainMismatch(s, stream.next)
	}
	stream.next = s.sequence + c.stride
	if !stream.touched {
		stream.touched = true
		c.touched = append(c.touched, s.producer)
	}
	return nil
}

// explainMismatch is for a consumer that knows exactly which message is next.
func (c *consumer) explainMismatch(s stamp, expected int64) error {
	if (s.sequence-expected)%c.stride != 0 {
		return fmt.Errorf("%w: %v does not match %s", ErrWrongSubscriber, s, selectorOf(c.index))
	}
	return misplaced(s, expected)
}

func misplaced(s stamp, expected int64) error {
	if s.sequence < expected {
		return fmt.Errorf("%w: %v came again", ErrDuplicated, s)
	}
	return fmt.Errorf("%w: %v came in the place of its message %d", ErrLost, s, expected)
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
