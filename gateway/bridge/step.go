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
		b.gauge.note(nil) // both ends are there, and no message is held up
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
	parcels := b.packer.pack(next)
	defer b.packer.release()
	done, putErr := len(parcels), error(nil)
	if done > 0 && parcels[0].refusal == nil {
		done, putErr = b.put(lasting, parcels)
	}
	finished := b.pending[:b.packer.reach(done)]
	if len(finished) == 0 || b.here == nil {
		return false, putErr
	}
	if err := b.finish(lasting, finished, parcels[:done]); err != nil {
		return false, err
	}
	b.pending = b.pending[len(finished):]
	return true, putErr
}

// put goes on one message at a time after a remote has refused one. That shows which it
// was, and fills a queue that has no room for a whole batch.
func (b *bridge) put(ctx context.Context, parcels []parcel) (done int, err error) {
	if b.To.Remote != nil {
		defer time.AfterFunc(reminder, func() { b.log.Warn("a bridge's target is holding it back", "to", b.To.String()) }).Stop()
	}
	done, err = b.target.put(ctx, parcels)
	if err != nil && !errors.Is(err, semantics.ErrFull) {
		b.drop(b.target)
	}
	refused, is := errors.AsType[refusedError](err)
	if b.refusals++; !is || len(parcels) > 1 {
		b.refusals = 0
	}
	switch {
	case refused.proof > 0 && b.refusals >= refused.proof:
		parcels[0].refusal, b.carefulUntil, b.refusals = refused, time.Time{}, 0
		return 1, nil
	case is:
		b.carefulUntil = time.Now().Add(carefulFor)
	}
	return done, err
}

// finish acknowledges nothing at the source before the target, or the dead-letter queue, has it.
func (b *bridge) finish(ctx context.Context, finished []taken, parcels []parcel) error {
	storesHere := b.To.Remote == nil
	var moved, buried int64
	for i := range parcels {
		switch p := &parcels[i]; {
		case errors.Is(p.refusal, errUncarried):
			finished[p.index].kept = true
			b.log.Error("a message cannot cross, and stays at the source", "id", string(finished[p.index].message.ID()), "reason", p.refusal)
		case p.refusal != nil:
			storesHere = true
			if err := b.bury(&finished[p.index], p.refusal); err != nil {
				return b.failed(b.here, err)
			}
			if !finished[p.index].kept {
				buried++
			}
		default:
			moved++
		}
	}
	if b.From.Remote != nil && storesHere {
		if err := b.here.confirm(ctx); err != nil {
			return b.failed(b.here, err)
		}
	}
	b.gauge.count(moved, buried)
	return b.failed(b.source, b.source.settle(ctx, finished))
}

var errOwnDeadLetter = errors.New("it is a dead letter of this bridge already")

// bury makes a dead letter. One that the dead-letter queue cannot take either is kept at the source.
func (b *bridge) bury(t *taken, reason error) error {
	m, signature, err := t.message, "bridge "+b.Name+": ", errOwnDeadLetter
	if !bytes.HasPrefix(m.Field(propertyDeadLetterReason).Text, []byte(signature)) {
		err = b.here.session.SendDeadLetter(m, signature+reason.Error(), b.here.tx)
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
