package bridge

import (
	"context"
	"errors"

	"jmsgate/semantics"
)

// local is a bridge's session with this gateway: its source, its target or both. Its
// sends gather in one transaction with the acknowledgements that follow them, so within
// one atomic backend a message moves exactly once.
type local struct {
	id       string
	session  *semantics.Session
	failed   chan struct{}
	consumer *semantics.Consumer
	tx       *semantics.Transaction
	// enough is the size at which a batch is taken.
	enough int
	// unstored has a tally for each receipt that is to come, which take gives to stored.
	unstored []tally
	stored   func(tally)
}

func connectLocal(broker *semantics.Broker, id string, to End, stored func(tally)) (_ *local, err error) {
	l := &local{id: id, failed: make(chan struct{}), enough: batchBytes, stored: stored}
	if to.Remote == nil { // the session joins batches itself, and a small one stays in the processor's cache
		l.enough = 1
	}
	// An atomic batch has a high fixed cost, and a crash repeats none of it.
	bulk := to.Remote == nil && broker.MovesAtomically(to.Destination, to.Destination)
	if l.session, err = broker.Connect(semantics.Client{Bulk: bulk, Interrupt: func() { close(l.failed) }}); err != nil {
		return nil, err
	}
	if l.tx, err = l.session.Begin(); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *local) gateway() string { return l.id }

func (l *local) subscribe(spec Spec, selector string) (err error) {
	// Credit follows what is taken, so that messages which stay at the source hold up no others.
	asked := semantics.ConsumerSpec{From: spec.From.Destination, Selector: selector, Mode: semantics.IndividualAck, Credited: true}
	if asked.From.Kind == semantics.Topic {
		asked.Subscription, asked.Durable, asked.Shared, asked.Selector = spec.subscriptionName(), true, true, spec.Selector
	}
	if l.consumer, err = l.session.Subscribe(asked); err == nil {
		l.session.Grant(l.consumer, batchMessages, false)
	}
	l.session.Flush()
	return err
}

// await waits until the outbox may have something new.
func (l *local) await(ctx context.Context) error {
	select {
	case <-l.session.Outbox().Ready():
		return nil
	case <-l.failed:
		return l.session.Outbox().Failure()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (l *local) take(ctx context.Context, batch []taken) ([]taken, error) {
	outbox := l.session.Outbox()
	for bytes := 0; bytes < l.enough; {
		events, _ := outbox.Take()
		if len(events) == 0 && len(batch) > 0 {
			break
		}
		for i := range events {
			switch e := &events[i]; {
			case e.Consumer == nil:
				l.stored(l.unstored[0])
				l.unstored = l.unstored[1:]
			case e.Ended != nil:
				return batch, e.Ended
			default:
				if m, ok := e.Message(); ok {
					batch, bytes = append(batch, taken{message: m, tag: e.Tag}), bytes+len(m.Head())+m.BodySize()
				}
			}
		}
		if outbox.Sent(events); len(events) == 0 {
			if err := l.await(ctx); err != nil {
				return batch, err
			}
		}
	}
	l.session.Grant(l.consumer, batch[len(batch)-1].tag+batchMessages, false)
	l.session.Flush()
	return batch, outbox.Failure()
}

func (l *local) put(_ context.Context, parcels []parcel) (done int, err error) {
	for ; done < len(parcels); done++ {
		p := &parcels[done]
		switch err := l.session.Send(p.to, &p.draft, l.tx); {
		case isForGood(err):
			p.refusal = err
		case errors.Is(err, semantics.ErrFull) && done == 0:
			return l.putAlone(p)
		case errors.Is(err, semantics.ErrFull):
			return done, nil
		case err != nil:
			return 0, err
		}
	}
	return done, nil
}

// putAlone is for a message that may be too large for any transaction. Nothing is flushed
// before the commit that follows, so it still shares a batch with its acknowledgement.
func (l *local) putAlone(p *parcel) (done int, err error) {
	if err := l.commit(false); err != nil {
		return 0, err
	}
	if err := l.session.Send(p.to, &p.draft, nil); err != nil {
		return 0, err
	}
	return 1, nil
}

func isForGood(err error) bool {
	return err != nil && !errors.Is(err, semantics.ErrUnavailable) && !errors.Is(err, semantics.ErrFull)
}

// settle does not wait: the session stores nothing after a batch that has failed.
func (l *local) settle(_ context.Context, batch []taken) error {
	for i := range batch {
		if batch[i].kept {
			continue
		}
		// A transaction that is full still has the answer.
		if err := l.session.Answer(l.consumer, batch[i].tag, semantics.Accepted, l.tx); err != nil && !errors.Is(err, semantics.ErrFull) {
			return err
		}
	}
	return l.commit(false)
}

// count has t go to stored once all that is committed so far is stored.
func (l *local) count(t tally) {
	l.unstored = append(l.unstored, t)
	l.session.Notify(nil)
	l.session.Flush()
}

func (l *local) commit(confirmed bool) (err error) {
	if err := l.session.CommitInOrder(l.tx); err != nil {
		return err
	}
	if confirmed {
		l.session.Confirm(nil)
	}
	l.session.Flush()
	l.tx, err = l.session.Begin()
	return err
}

// confirm stores what was put, and waits. It is for a session that has no consumer.
func (l *local) confirm(ctx context.Context) error {
	err := l.commit(true)
	for err == nil {
		if receipts, _ := l.session.Outbox().Take(); len(receipts) > 0 {
			return nil
		}
		err = l.await(ctx)
	}
	return err
}

// close blames no message: a bridge's failure is never that of the one it held.
func (l *local) close() {
	l.session.Outbox().Abandon()
	l.session.Close(semantics.Ending{Err: semantics.ErrShutdown})
	l.session.AwaitReturns()
}
