package bench

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on synctest's clock, so no real time passes.

// watch starts the watch on a run that has one producer and no connections.
func watch(t *testing.T, o Options) (context.Context, *producer) {
	ctx, fail := context.WithCancelCause(t.Context())
	r := newRun(o.withDefaults(), fail)
	r.producers = []*producer{{run: r, ledger: r.ledgers[0], batch: 100}}
	t.Cleanup(r.watchForStall())
	return ctx, r.producers[0]
}

func TestStallSaysWhatIsMissing(t *testing.T) {
	for want, o := range map[string]Options{
		"message 1 of producer 0 never came, of the 3": {Consumers: 2},
		"3 of 3 messages have no receipt":              {Consumers: 2, Receipts: 5},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, p := watch(t, o)
			p.sent.Store(3)
			p.ledger.record([]int64{0, 2})
			if err := p.ledger.await(ctx, 3); !errors.Is(err, ErrStalled) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		})
	}
}

func TestSlowRateIsNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, p := watch(t, Options{Rate: 1.0 / 60})
		for range 10 {
			time.Sleep(time.Minute)
			p.ledger.advance(0, p.sent.Add(1))
		}
		if ctx.Err() != nil {
			t.Error(context.Cause(ctx))
		}
	})
}

func TestSlowestSubscriberHoldsTheProducerBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, p := watch(t, Options{FanOut: true, Consumers: 2, Window: 10})
		p.sent.Store(10)
		p.ledger.advance(0, 10)
		go func() {
			synctest.Wait() // until the producer waits
			p.ledger.advance(1, 6)
		}()
		if credit, err := p.awaitCredit(ctx); credit != 6 || err != nil {
			t.Errorf("got a credit of %d, %v", credit, err)
		}
	})
}
