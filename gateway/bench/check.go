package bench

import (
	"cmp"
	"fmt"
	"time"

	"jmsgate/gateway/stomp/frame"
)

// serverTick is the grain of a server's times, by which a delay may seem short.
const serverTick = time.Millisecond

func (c *consumer) check(f *frame.Frame, s stamp, now time.Duration) error {
	if delay := c.run.Delay.Truncate(serverTick); delay > 0 && now-s.sentAt < delay-serverTick {
		return fmt.Errorf("%w: %v came after %v", ErrEarly, s, now-s.sentAt)
	}
	if c.run.Properties > 0 {
		if err := checkProperties(f, s, c.run.Properties); err != nil {
			return err
		}
	}
	return c.checkOrder(f, s)
}

// checkRefusals may be called once the consumers have stopped.
func (r *run) checkRefusals() error {
	var refused, returned int64
	for _, c := range r.consumers {
		refused, returned = refused+c.refused, returned+c.returned
	}
	if r.Nack && refused != returned {
		return fmt.Errorf("%w: %d messages came as new, and %d as redelivered", ErrDuplicated, refused, returned)
	}
	return nil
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
		next := &stream.next
		if c.run.Priorities {
			next = &stream.byPriority[s.sequence%priorities]
		}
		if s.sequence < *next && !c.run.Nack && c.run.Delay == 0 { // a repeat, if the ledger says so
			return cmp.Or(c.publish(s.producer), fmt.Errorf("%w: %v came after its message %d", ErrOutOfOrder, s, *next-1))
		}
		*next = s.sequence + 1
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
		return fmt.Errorf("%w: %v does not match %s", ErrWrongSubscriber, s, c.run.selectorOf(c.index, c.run.server))
	}
	return misplaced(s, expected)
}

func misplaced(s stamp, expected int64) error {
	if s.sequence < expected {
		return fmt.Errorf("%w: %v came again", ErrDuplicated, s)
	}
	return fmt.Errorf("%w: %v came in the place of its message %d", ErrLost, s, expected)
}
