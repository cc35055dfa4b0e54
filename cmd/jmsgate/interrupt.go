package main

import "context"

// untilInterrupted lets Ctrl-C end a command whose work takes no context. The
// work is left running, so the process must exit next.
func untilInterrupted(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
