package bridge

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"jmsgate/semantics"
)

// After a failure a bridge waits, each time twice as long.
const (
	firstPause   = 10 * time.Millisecond
	longestPause = 2 * time.Second
	// longestWaitForRoom is short, since a full target may be one that is busily consumed.
	longestWaitForRoom = 200 * time.Millisecond
)

// bridge has ends that fail and connect each by itself. So a remote source stays attached through
// the target's outages, which a broker that counts deliveries would hold against the messages.
type bridge struct {
	Spec
	broker *semantics.Broker
	id     string
	log    *slog.Logger
	packer *packer
	gauge  *gauge

	// here is also the source or the target, unless those are remote. Each is nil until it is connected.
	here   *local
	source source
	target target
	// pending is the part of batch that has not crossed.
	batch, pending []taken
	carefulUntil   time.Time
	// unproven says that messages have failed to cross, so that to connect is not yet to have recovered.
	unproven bool
	troubles
}

func (b *bridge) run(ctx, lasting context.Context) {
	defer func() {
		b.drop(b.target)
		b.drop(b.source)
		if b.here != nil {
			b.drop(b.here)
		}
	}()
	for pause := firstPause; ctx.Err() == nil; {
		moved, err := b.step(ctx, lasting)
		if moved {
			pause = firstPause
		}
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			continue
		}
		if b.reportTrouble(err); errors.Is(err, semantics.ErrFull) {
			pause = min(pause, longestWaitForRoom)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
		pause = min(2*pause, longestPause)
	}
}

// connect takes the target first, so that no message is taken while there is nowhere to put it.
func (b *bridge) connect(ctx context.Context) (err error) {
	if b.here != nil && b.here.session.Outbox().Failure() != nil {
		return b.failed(b.here, b.here.session.Outbox().Failure())
	}
	if b.here == nil {
		if b.here, err = connectLocal(b.broker, b.id, b.To, b.reportProgress); err != nil {
			return err
		}
	}
	if b.target == nil {
		if b.target, err = b.openTarget(ctx); err != nil {
			if b.From.Remote == nil { // which holds nothing against the messages
				b.drop(b.source)
			}
			return err
		}
	}
	if b.source == nil {
		if b.source, err = b.openSource(ctx); err != nil {
			return err
		}
	}
	b.packer.marks.between(b.source.gateway(), b.target.gateway())
	return nil
}

// failed drops an end if there is an error, and returns that.
func (b *bridge) failed(end connected, err error) error {
	if err != nil {
		b.drop(end)
	}
	return err
}

func (b *bridge) drop(end connected) {
	if end == nil {
		return
	}
	if end == b.source {
		b.source, b.pending, b.unproven = nil, nil, b.unproven || len(b.pending) > 0
	}
	if end == b.target {
		b.target = nil
	}
	if end == b.here {
		b.here, b.unproven = nil, b.unproven || len(b.here.unstored) > 0
	}
	end.close()
}
