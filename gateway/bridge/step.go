package bridge

import (
	"bytes"
	"context"
	"errors"

	"jmsgate/semantics"
)

// step moves as much of one batch as the target takes.
func (b *bridge) step(ctx context.Context) (moved bool, err error) {
	if err := b.connect(ctx); err != nil {
		return false, err
	}
	if len(b.pending) == 0 {
		clear(b.batch)
		if b.batch, err = b.source.take(ctx, b.batch[:0]); err != nil {
			return false, b.failed(b.source, err)
		}
		b.pending = b.batch
	}
	parcels := b.packer.pack(b.pending)
	defer b.packer.release()
	done, putErr := len(parcels), error(nil)
	if done > 0 && parcels[0].refusal == nil {
		done, putErr = b.target.put(ctx, parcels)
	}
	if putErr != nil && !errors.Is(putErr, semantics.ErrFull) {
		b.drop(b.target)
	}
	finished := b.pending[:b.packer.reach(done)]
	if len(finished) == 0 || b.here == nil {
		return false, putErr
	}
	if err := b.finish(ctx, finished, parcels[:done]); err != nil {
		return false, err
	}
	b.pending = b.pending[len(finished):]
	return true, putErr
}

// finish acknowledges nothing at the source before the target, or the dead-letter queue, has it.
func (b *bridge) finish(ctx context.Context, finished []taken, parcels []parcel) error {
	storesHere := b.To.Remote == nil
	for i := range parcels {
		if p := &parcels[i]; p.refusal != nil {
			storesHere = true
			if err := b.bury(&finished[p.index], p.refusal); err != nil {
				return b.failed(b.here, err)
			}
		}
	}
	if b.From.Remote != nil && storesHere {
		if err := b.here.confirm(ctx); err != nil {
			return b.failed(b.here, err)
		}
	}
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
