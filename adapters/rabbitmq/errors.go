package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics"
)

var (
	errClosed   = errors.New("the RabbitMQ backend is closed")
	errReleased = errors.New("the claim was given up")
	errNoAnswer = errors.New("RabbitMQ did not answer in time")
	errNoQueue  = errors.New("the queue does not exist in RabbitMQ")
)

func refused(cause error) error { return fmt.Errorf("%w: %w", semantics.ErrRefused, cause) }

func hasCode(err error, code int) bool {
	var broker *amqp.Error
	return errors.As(err, &broker) && broker.Code == code
}

// isMissing tells a queue that does not exist from one whose node is down, which has the same code.
func isMissing(err error) bool {
	return hasCode(err, amqp.NotFound) && strings.Contains(err.Error(), "NOT_FOUND - no ")
}

// within bounds calls of amqp091-go, which take no deadline. One that is given up
// on runs until the broker answers or the connection ends.
func within[T any](ctx context.Context, call func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	finished := make(chan result, 1)
	go func() {
		value, err := call()
		finished <- result{value, err}
	}()
	select {
	case r := <-finished:
		return r.value, r.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}

// pause returns false if the context ends first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// signal wakes one goroutine. Calls of raise before it wakes count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func (s signal) await(ctx context.Context) {
	select {
	case <-s:
	case <-ctx.Done():
	}
}
