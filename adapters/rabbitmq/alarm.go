package rabbitmq

import (
	"context"
	"fmt"
	"sync"

	amqp "github.com/rabbitmq/amqp091-go"
)

// alarm knows whether the broker has stopped reading from publishers. The broker
// tells a connection so only once that connection publishes.
type alarm struct {
	mu      sync.Mutex
	reasons map[*connection]string
	changed chan struct{}
}

func (a *alarm) watch(c *connection, events <-chan amqp.Blocking) {
	for event := range events {
		a.set(c, event)
	}
	a.set(c, amqp.Blocking{})
}

func (a *alarm) set(c *connection, event amqp.Blocking) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if delete(a.reasons, c); event.Active {
		if a.reasons == nil {
			a.reasons = map[*connection]string{}
		}
		a.reasons[c] = event.Reason
	}
	if a.changed != nil {
		close(a.changed)
		a.changed = nil
	}
}

// status gives a nil cause if there is no alarm.
func (a *alarm) status() (changed <-chan struct{}, cause error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.changed == nil {
		a.changed = make(chan struct{})
	}
	for _, reason := range a.reasons {
		return a.changed, fmt.Errorf("RabbitMQ has blocked publishers with an alarm: %s", reason)
	}
	return a.changed, nil
}

func (a *alarm) cause() error {
	_, cause := a.status()
	return cause
}

func (a *alarm) awaitClear(ctx context.Context) error {
	for {
		changed, cause := a.status()
		if cause == nil {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return cause
		}
	}
}

// awaitUnlessRaised waits for the outcome of a write, but not through an alarm.
func (a *alarm) awaitUnlessRaised(ctx context.Context, outcome <-chan error) (raised bool, err error) {
	for {
		changed, cause := a.status()
		if cause != nil {
			return true, nil
		}
		select {
		case <-changed:
		case err := <-outcome:
			return false, err
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
	}
}
