package fetch

import (
	"context"
	"time"
)

// RetryPause is the wait before a failed request is made again.
const RetryPause = 100 * time.Millisecond

// Pause waits, and reports false if ctx ended first.
func Pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// Retry calls try until it succeeds, fails in a way that is not passing, or ctx
// ends. It returns the last failure that was not just the end of ctx.
func Retry(ctx context.Context, passing func(error) bool, try func() error) error {
	var last error
	for pause := time.Millisecond; ; pause = min(2*pause, RetryPause) {
		err := try()
		if err != nil && ctx.Err() != nil && last != nil {
			return last
		}
		if last = err; err == nil || !passing(err) || !Pause(ctx, pause) {
			return err
		}
	}
}

// Signal leaves a value in a channel with room for one.
func Signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
