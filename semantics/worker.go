package semantics

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// worker moves messages out of private stores, on a goroutine of its own, whenever this
// gateway has the claim on the first of them.
type worker struct {
	wake    signal
	stop    context.CancelFunc
	running sync.WaitGroup
}

// job is what a worker does.
type job interface {
	// step does one batch, and returns when there is more to do, in epoch milliseconds.
	step(now int64) (next int64, err error)
	// recover follows a step that failed or, with no cause, the last of a term.
	recover(cause error)
}

// never is a time for which no one waits.
const never = 1 << 52

func startWorker(b *Broker, j job, taps ...*tap) *worker {
	ctx, stop := context.WithCancel(context.Background())
	w, newcomer := &worker{wake: newSignal(), stop: stop}, b.fleet != nil && !isClosed(b.fleet.ready)
	w.running.Go(func() {
		b.lead(ctx, taps[0].target, w.wake, newcomer, func(term context.Context, first *reading) {
			// The claims end after the work, so that its last batch is stored through them.
			var claiming sync.WaitGroup
			stopClaims := make(chan struct{})
			taps[0].current.Store(first)
			for _, t := range taps[1:] {
				claiming.Go(func() { t.keep(b, w.wake, stopClaims) })
			}
			w.run(j, term.Done())
			taps[0].current.Store(nil)
			close(stopClaims)
			claiming.Wait()
			j.recover(nil)
		})
	})
	return w
}

func (w *worker) run(j job, stop <-chan struct{}) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for wake := w.wake; ; {
		select {
		case <-stop:
			return
		case <-wake:
		case <-timer.C:
		}
		if next, err := j.step(nowMillis()); err != nil && !isClosed(stop) {
			j.recover(err)
			wake = nil
			timer.Reset(retryPause)
		} else {
			wake = w.wake
			timer.Reset(until(next))
		}
	}
}

func (w *worker) close() {
	w.stop()
	w.running.Wait()
}

// complaints keep a failure that lasts from filling the log.
type complaints struct{ last time.Time }

func (c *complaints) complain(log *slog.Logger, message string, cause error, attributes ...any) {
	if cause != nil && time.Since(c.last) >= time.Minute {
		c.last = time.Now()
		log.Error(message, append(attributes, "cause", cause)...)
	}
}
