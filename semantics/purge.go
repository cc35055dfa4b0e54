package semantics

import (
	"cmp"
	"context"
	"errors"
	"math"
)

// reportPages is the most pages that an action reads between two reports.
const reportPages = 64

// errSkipped marks why an action leaves one message, and goes on.
var errSkipped = errors.New("skipped")

func skipped(format string, args ...any) error { return errorOf(errSkipped, format, args...) }

// excuse counts a message that was skipped, and returns any other error.
func (p *Progress) excuse(err error) error {
	if !errors.Is(err, errSkipped) {
		return err
	}
	p.Skipped++
	p.SkipReason = cmp.Or(p.SkipReason, err.Error())
	return nil
}

func (a *Action) report(p Progress) {
	if a.Report != nil {
		a.Report(p)
	}
}

func (a *Action) left(p *Progress) int64 { return cmp.Or(max(a.Limit, 0), math.MaxInt64) - p.Done }

// Purge removes the selected messages of a queue or a durable subscription, but for those in flight.
func (b *Broker) Purge(ctx context.Context, ref Ref, action Action) (progress Progress, err error) {
	err = b.walk(ref, action.Selection, func(w *walk) error {
		defer func() { progress = w.Progress }()
		return w.clear(ctx, "purged messages", &action, nil)
	})
	return progress, err
}

// seized is a message that an action has taken from its queue. In a dry run it has no entry.
type seized struct {
	entry   *entry
	message *Message
}

// forwarder adds to a work what must be stored before a message may leave.
type forwarder func(*work, seized) error

// clear takes the picked messages out of the queue, a batch at a time. begin, unless nil, gives each batch's forwarder.
func (w *walk) clear(ctx context.Context, logged string, action *Action, begin func() forwarder) (err error) {
	for err == nil && !w.finished && action.left(&w.Progress) > 0 {
		var batch []seized
		var forward forwarder
		if begin != nil {
			forward = begin()
		}
		// What was seized before a failure is still done, as it cannot be left taken.
		batch, err = w.gather(ctx, action, forward != nil)
		err = cmp.Or(w.removeAll(batch, forward), err)
		action.report(w.Progress)
	}
	if !action.DryRun && w.Done > 0 {
		w.queue.broker.log.Info(logged, "destination", w.queue.stored.String(), "count", w.Done)
	}
	return err
}

func (w *walk) gather(ctx context.Context, action *Action, withMessages bool) (batch []seized, err error) {
	bytes, full := int64(0), false
	meet := func(m met) bool {
		if full = int64(len(batch)) >= action.left(&w.Progress) || bytes > maxActionBytes; full {
			return false
		}
		if m.inFlight() {
			w.InFlight++
			return true
		}
		var s seized
		if bytes += messageOverhead; withMessages {
			s.message = m.stored.Message.detached()
			bytes += s.message.size()
		}
		if !action.DryRun {
			s.entry = w.queue.seize(m)
			s.entry.fate = removed
		}
		batch = append(batch, s)
		return true
	}
	for pages := 0; err == nil && !full && !w.finished && pages < reportPages; pages++ {
		err = w.step(ctx, meet)
		full = full || int64(len(batch)) >= action.left(&w.Progress)
	}
	return batch, err
}

// removeAll acknowledges a batch, together with what it is forwarded as. After a message
// that cannot be forwarded, the rest go back to their places.
func (w *walk) removeAll(batch []seized, forward forwarder) (failure error) {
	q, moves := w.queue, newWork()
	defer moves.recycle()
	var leaving, staying []settlement
	var done int64
	for _, s := range batch {
		stays := failure
		if stays == nil && forward != nil {
			stays = forward(moves, s)
			failure = w.excuse(stays)
		}
		switch {
		case stays != nil && s.entry != nil:
			staying = append(staying, settlement{q, s.entry})
		case stays != nil:
		case s.entry == nil:
			done++
		default:
			leaving = append(leaving, settlement{q, s.entry})
			moves.plan.ack(q.stored.backend, q.source, s.entry.handle)
		}
	}
	if unsettle(staying); len(leaving) > 0 {
		moves.plan.on(q.stored.backend).batch.SyncAcks = true
		err := moves.applyNow()
		if concludeMove(leaving, err); err != nil {
			return err
		}
	}
	w.Done += done + int64(len(leaving))
	return failure
}
