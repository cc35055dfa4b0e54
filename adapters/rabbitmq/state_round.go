package rabbitmq

import (
	"errors"
	"fmt"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics"
)

func (s *state) run() {
	life := s.backend.life
	for life.Err() == nil {
		if !s.hasWork() {
			select {
			case <-s.wake:
			case <-life.Done():
			}
			continue
		}
		c, err := s.link.get(life)
		if err == nil {
			err = s.underLock(c)
		}
		switch {
		case err == nil || life.Err() != nil:
		case c.IsClosed() || errors.Is(err, semantics.ErrClaimed) || hasCode(err, amqp.NotFound) && !isMissing(err):
			pause(life, redialPause)
		default:
			s.fail(fmt.Errorf("queue %q: %w", s.backend.options.stateQueue(), err))
		}
	}
}

func (s *state) underLock(c *connection) error {
	s.busy.Lock()
	defer s.busy.Unlock()
	o, life := s.backend.options, s.backend.life
	lock := o.lockQueue(o.stateQueue())
	if err := c.lock(life, lock, time.Second); err != nil {
		return err
	}
	defer c.unlock(life, lock)
	// A holder that died may not have given its snapshot back yet. basic.get makes it a consumer.
	q, err := c.inspectAtRest(life, o.stateQueue(), dialTimeout)
	if errors.Is(err, errNoQueue) {
		err = c.ensureQueue(life, o.stateQueue(), o.Create)
	}
	if err != nil {
		return err
	}
	if q.Consumers > 0 {
		return semantics.ErrClaimed
	}
	ch, err := c.Channel()
	if err != nil {
		return err
	}
	defer ch.Close()
	return s.round(ch)
}

// round takes every snapshot, and publishes a new one before it acknowledges them.
// It does so even for a read: a snapshot that was put back would count towards the
// delivery limit. A crash leaves the old one, or both.
func (s *state) round(ch *amqp.Channel) error {
	found, lastTag, err := s.takeAll(ch)
	if err != nil {
		return err
	}
	taken := s.begin(found)
	if len(taken) == 0 && lastTag == 0 {
		s.conclude(nil, nil, nil)
		return nil
	}
	var records []semantics.Record
	for _, c := range taken {
		records = append(records, c.records...)
	}
	next := found.next(records)
	if err := publishAndWait(ch, s.backend.options.stateQueue(), next.encode()); err != nil {
		s.conclude(taken, nil, fmt.Errorf("storing the gateway's state: %w", err))
		return nil
	}
	s.conclude(taken, &next, nil)
	if lastTag == 0 {
		return nil
	}
	return ch.Ack(lastTag, true)
}

func (s *state) takeAll(ch *amqp.Channel) (newest snapshot, lastTag uint64, err error) {
	for {
		d, found, err := ch.Get(s.backend.options.stateQueue(), false)
		if err != nil || !found {
			return newest, lastTag, err
		}
		one, err := decodeSnapshot(d.Body)
		if err != nil {
			return newest, lastTag, err
		}
		if lastTag = d.DeliveryTag; one.serial > newest.serial {
			newest = one
		}
		if d.MessageCount == 0 {
			return newest, lastTag, nil
		}
	}
}

func publishAndWait(ch *amqp.Channel, queue string, body []byte) error {
	if err := ch.Confirm(false); err != nil {
		return err
	}
	returned := ch.NotifyReturn(make(chan amqp.Return, 1))
	closed := ch.NotifyClose(make(chan *amqp.Error, 1))
	confirm, err := ch.PublishWithDeferredConfirm("", queue, true, false, amqp.Publishing{DeliveryMode: amqp.Persistent, Body: body})
	switch {
	case err != nil:
		return err
	case !confirm.Wait() && ch.IsClosed():
		return closeCause(closed)
	case !confirm.Acked():
		return errRejected
	case len(returned) > 0:
		return errNoQueue
	}
	return nil
}

// closeCause is for a channel that has closed.
func closeCause(closed <-chan *amqp.Error) error {
	if cause := <-closed; cause != nil {
		return cause
	}
	return amqp.ErrClosed
}
