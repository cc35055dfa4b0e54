package pipe

import (
	"context"
	"time"
)

// orGiveUp runs I/O that takes no deadline, as that of a terminal or a pipe. Once
// ctx has ended, it waits for the length of grace, and then leaves the I/O behind.
func orGiveUp[T any](ctx context.Context, grace time.Duration, blocking func() (T, error)) (T, error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = blocking()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return result, err
	case <-time.After(grace):
		var nothing T
		return nothing, context.Cause(ctx)
	}
}
