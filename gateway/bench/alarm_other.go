//go:build !linux

package bench

import (
	"context"
	"time"
)

// alarm sleeps on the runtime's timers.
type alarm struct{ done <-chan struct{} }

// newAlarm returns an alarm that lasts, and sleeps, until the context ends.
func newAlarm(ctx context.Context) (*alarm, error) { return &alarm{done: ctx.Done()}, nil }

func (a *alarm) sleep(d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-a.done:
		return context.Canceled
	}
}
