package bridge

import (
	"context"
	"errors"
	"log/slog"
	"regexp"
	"time"

	"jmsgate/semantics"
)

// After a failure a bridge waits, each time twice as long.
const (
	firstPause   = 10 * time.Millisecond
	longestPause = 2 * time.Second
	// longestWaitForRoom is short, since a full target may be one that is busily consumed.
	longestWaitForRoom = 200 * time.Millisecond
	// reminder is how soon the same trouble is logged again.
	reminder = time.Minute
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
	// refusals counts those of the next message, in a row.
	refusals     int
	carefulUntil time.Time

	trouble     string
	troubledAt  time.Time
	interrupted bool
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
		b.gauge.note(err)
		if b.report(err); err == nil {
			continue
		}
		if errors.Is(err, semantics.ErrFull) {
			pause = min(pause, longestWaitForRoom)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
		pause = min(2*pause, longestPause)
	}
}

var digits = regexp.MustCompile(`\d+`)

func (b *bridge) report(err error) {
	// Ports and a broker's ids differ from one try to the next.
	var trouble string
	if err != nil {
		trouble = digits.ReplaceAllString(err.Error(), "")
	}
	switch {
	case err == nil && b.interrupted:
		b.interrupted = false
		b.log.Info("a bridge has resumed")
	case err == nil, trouble == b.trouble && time.Since(b.troubledAt) < reminder:
	case errors.Is(err, semantics.ErrFull):
		b.trouble, b.troubledAt = trouble, time.Now()
		b.log.Warn("a bridge waits for room", "to", b.To.String(), "cause", err)
	default:
		b.trouble, b.troubledAt, b.interrupted = trouble, time.Now(), true
		b.log.Error("a bridge is interrupted; trying again", "from", b.From.String(), "to", b.To.String(), "cause", err)
	}
}

// connect takes the target first, so that no message is taken while there is nowhere to put it.
func (b *bridge) connect(ctx context.Context) (err error) {
	if b.here != nil && b.here.session.Outbox().Failure() != nil {
		return b.failed(b.here, b.here.session.Outbox().Failure())
	}
	if b.here == nil {
		if b.here, err = connectLocal(b.broker, b.id, b.To); err != nil {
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
		b.source, b.pending = nil, nil
	}
	if end == b.target {
		b.target = nil
	}
	if end == b.here {
		b.here = nil
	}
	end.close()
}
