package semantics

import (
	"log/slog"
	"sync"
	"time"
)

// worker moves messages out of private stores, on a goroutine of its own.
type worker struct {
	wake signal
	// The claims end after the work, so that its last batch is stored through them.
	stopWork, stopClaims chan struct{}
	working, claiming    sync.WaitGroup
}

// job is what a worker does.
type job interface {
	// step does one batch, and returns when there is more to do, in epoch milliseconds.
	step(now int64) (next int64, err error)
	// recover follows a step that failed.
	recover(cause error)
}

// never is a time for which no one waits.
const never = 1 << 52

func startWorker(b *Broker, j job, taps ...*tap) *worker {
	w := &worker{wake: newSignal(), stopWork: make(chan struct{}), stopClaims: make(chan struct{})}
	for _, t := range taps {
		w.claiming.Go(func() { t.keep(b, w.wake, w.stopClaims) })
	}
	w.working.Go(func() { w.run(j) })
	return w
}

func (w *worker) run(j job) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for wake := w.wake; ; {
		select {
		case <-w.stopWork:
			return
		case <-wake:
		case <-timer.C:
		}
		if next, err := j.step(nowMillis()); err != nil {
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
	close(w.stopWork)
	w.working.Wait()
	close(w.stopClaims)
	w.claiming.Wait()
}

// complaints keep a failure that lasts from filling the log.
type complaints struct{ last time.Time }

func (c *complaints) complain(log *slog.Logger, message string, attributes ...any) {
	if time.Since(c.last) >= time.Minute {
		c.last = time.Now()
		log.Error(message, attributes...)
	}
}
