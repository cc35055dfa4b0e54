package bridge

import (
	"bytes"
	"context"
	"errors"
	"time"

	"jmsgate/semantics"
)

// carefulFor is how long messages go one at a time after a refusal.
const carefulFor = 5 * time.Second

// step moves as much of one batch as the target takes. lasting outlives ctx, for what is under way.
func (b *bridge) step(ctx, lasting context.Context) (moved bool, err error) {
	if err := b.connect(ctx); err != nil {
		return false, err
	}
	if len(b.pending) == 0 {
		if !b.unproven {
			b.reportProgress(tally{})
		}
		clear(b.batch)
		if b.batch, err = b.source.take(ctx, b.batch[:0]); err != nil {
			return false, b.failed(b.source, err)
		}
		b.pending = b.batch
	}
	next := b.pending
	if time.Now().Before(b.carefulUntil) {
		next = next[:1]
	}
	finished, _, err := b.move(lasting, next)
	b.pending = b.pending[finished:]
	if refused, _ := errors.AsType[refusedError](err); refused.doubtful && finished == 0 && len(next) == 1 {
		return b.callWitnesses(ctx, lasting), err
	}
	return finished > 0, err
}

// move reports, also with an error, how many of the first messages are finished with.
func (b *bridge) move(ctx context.Context, next []taken) (finished int, t tally, err error) {
	parcels := b.packer.pack(next)
	defer b.packer.release()
	done, putErr := len(parcels), error(nil)
	if done > 0 && parcels[0].refusal == nil {
		done, putErr = b.put(ctx, parcels, &next[parcels[0].index])
	}
	if finished = b.packer.reach(done); finished == 0 || b.here == nil {
		return 0, t, putErr
	}
	if t, err = b.buryRefused(next, parcels[:done]); err == nil {
		err = b.finish(ctx, next[:finished], t)
	}
	if err != nil {
		return 0, tally{}, err
	}
	return finished, t, putErr
}

// put goes on one message at a time after a remote has refused one. That shows which it
// was, and fills a queue that has no room for a whole batch.
func (b *bridge) put(ctx context.Context, parcels []parcel, first *taken) (done int, err error) {
	if b.To.Remote != nil {
		defer time.AfterFunc(reminder, func() { b.log.Warn("a bridge's target is holding it back", "to", b.To.String()) }).Stop()
	}
	start := time.Now()
	done, err = b.target.put(ctx, parcels)
	if err != nil && !errors.Is(err, semantics.ErrFull) {
		b.drop(b.target)
	}
	refused, is := errors.AsType[refusedError](err)
	if first.refusals++; refused.proof == 0 || len(parcels) > 1 || refused.doubtful && time.Since(start) > promptRefusal {
		first.refusals = 0
	}
	switch {
	case refused.convicts(first):
		parcels[0].refusal, b.carefulUntil = refused, time.Time{}
		return 1, nil
	case is:
		b.carefulUntil = time.Now().Add(carefulFor)
	}
	return done, err
}

func (b *bridge) buryRefused(batch []taken, parcels []parcel) (t tally, err error) {
	for i := range parcels {
		switch p, own := &parcels[i], &batch[parcels[i].index]; {
		case p.refusal == nil:
			t.moved++
		case errors.Is(p.refusal, errUncarried):
			own.kept = true
			b.log.Error("a message cannot cross, and stays at the source", "id", string(own.message.ID()), "reason", p.refusal)
		default:
			if err := b.bury(own, p.refusal); err != nil {
				return t, b.failed(b.here, err)
			}
			if !own.kept {
				t.deadLettered++
			}
		}
	}
	return t, nil
}

// finish acknowledges nothing at the source before the target, or the dead-letter queue, has it.
func (b *bridge) finish(ctx context.Context, finished []taken, t tally) error {
	storesHere := b.To.Remote == nil || t.deadLettered > 0
	if b.From.Remote != nil && storesHere {
		if err := b.here.confirm(ctx); err != nil {
			return b.failed(b.here, err)
		}
	}
	if err := b.source.settle(ctx, finished); err != nil {
		return b.failed(b.source, err)
	}
	if b.From.Remote == nil && b.To.Remote == nil {
		b.here.count(t)
	} else {
		b.reportProgress(t)
	}
	return nil
}

var errOwnDeadLetter = errors.New("it is a dead letter of this bridge already")

// bury makes a dead letter. One that the dead-letter queue cannot take either is kept at the source.
func (b *bridge) bury(t *taken, reason error) error {
	m, signature, err := t.message, "bridge "+b.Name+": ", errOwnDeadLetter
	if !bytes.HasPrefix(m.Field(semantics.PropertyDeadLetterReason).Text, []byte(signature)) {
		err = b.here.session.SendDeadLetter(m, signature+reason.Error(), b.whence(), b.here.tx)
	}
	if t.kept = err != nil && !errors.Is(err, semantics.ErrUnavailable); t.kept {
		b.log.Error("a message can neither cross nor be a dead letter, and stays at the source", "id", string(m.ID()), "reason", reason, "cause", err)
		return nil
	}
	if err == nil {
		b.log.Warn("a message cannot cross, and becomes a dead letter", "id", string(m.ID()), "reason", reason)
	}
	return err
}

func (s Spec) whence() (from semantics.Whence) {
	if s.From.Remote != nil {
		from.Broker = s.From.Remote.String()
	} else if s.From.Destination.Kind == semantics.Topic {
		from.Subscription = s.subscriptionName()
	}
	return from
}
