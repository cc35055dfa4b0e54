package semantics

import (
	"context"
	"errors"
	"time"
)

// senderWait covers a sender that has just left, and whose last work is being finished.
const senderWait = time.Second

// Delete removes a durable subscription, or a queue and its binding to a topic, with their
// messages. It refuses what is declared in the config, or in use. Delayed messages stay.
func (b *Broker) Delete(ctx context.Context, ref Ref) error {
	var s *storedQueue
	err := b.visit(ref, func(q *queue) error {
		s = q.stored
		return q.checkUnused()
	})
	switch {
	case err != nil:
	case ref.Subscription != "":
		err = b.subscriptions.deleteAnywhere(nil, ref.key())
	default:
		err = b.deleteQueue(ctx, s)
	}
	if err == nil {
		b.log.Info("deleted at an operator's request", "destination", s.String())
	}
	return err
}

func (q *queue) checkUnused() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.consumers)+q.inTransactions > 0 {
		return errorOf(ErrInUse, "%s still has a consumer; purge it, or close that connection first", q.stored)
	}
	return nil
}

func (b *Broker) deleteQueue(ctx context.Context, s *storedQueue) error {
	ctx, cancel := context.WithTimeout(ctx, senderWait)
	defer cancel()
	pinned := errorOf(ErrInUse, "%s is declared in the config, or a client that last sent to it is still connected; purge it instead", s)
	for {
		err := b.unbind(s, pinned)
		if err == nil {
			err = pinned // unless this is the change that runs
			_ = b.change(s.name, func(Destination) error {
				err = b.removeIfUnpinned(s, pinned)
				return nil
			})
		}
		if !errors.Is(err, ErrInUse) || !pause(ctx.Done(), roomPoll) {
			return err
		}
	}
}

// unbind deletes the queue's binding, if that is all that pins it.
func (b *Broker) unbind(s *storedQueue, pinned error) error {
	r := &b.subscriptions
	r.mu.Lock()
	defer r.mu.Unlock()
	switch sub, err := r.find(bindingKey(s.name)); {
	case errors.Is(err, ErrNotFound):
		return nil
	case err != nil:
		return err
	case sub.declared || s.pins.count.Load() > 1:
		return pinned
	default:
		return r.deleteDurable(sub)
	}
}

func (b *Broker) removeIfUnpinned(s *storedQueue, pinned error) error {
	if !s.pins.count.CompareAndSwap(0, -1) {
		return pinned
	}
	var err error
	if q := s.claimed(); q != nil {
		err = q.checkUnused()
	}
	if err == nil {
		err = b.fleet.forgetElsewhere(s.name)
	}
	if err != nil {
		s.pins.count.Store(0)
		return err
	}
	if err := b.removeQueue(s, errorOf(ErrNotFound, "%s has been deleted", s)); err != nil {
		b.noteQueue(s.name)
		return errorOf(ErrUnavailable, "cannot delete %s on backend %s: %w", s, s.backend.name, err)
	}
	return s.backend.applyNow(&Batch{Records: []Record{{Key: pausedKey(s.name)}}, Sync: true})
}
