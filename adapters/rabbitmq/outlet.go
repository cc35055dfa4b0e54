package rabbitmq

import (
	"fmt"

	amqp "github.com/rabbitmq/amqp091-go"
)

// outlet is a channel in confirm mode.
type outlet struct {
	ch     *amqp.Channel
	socket *socket
	closed chan *amqp.Error
	// returned yields the queues of the returns since it was last read.
	returned chan []string
}

func openOutlet(c *connection) (*outlet, error) {
	ch, err := c.Channel()
	if err != nil {
		return nil, err
	}
	o := &outlet{ch: ch, socket: c.socket, closed: ch.NotifyClose(make(chan *amqp.Error, 1)), returned: make(chan []string)}
	go o.gatherReturns(ch.NotifyReturn(make(chan amqp.Return)))
	return o, ch.Confirm(false)
}

// gatherReturns has taken a return before the confirm that follows it is seen, as
// returns is unbuffered.
func (o *outlet) gatherReturns(returns <-chan amqp.Return) {
	defer close(o.returned)
	var queues []string
	for {
		select {
		case r, open := <-returns:
			if !open {
				return
			}
			queues = append(queues, r.RoutingKey)
		case o.returned <- queues:
			queues = nil
		}
	}
}

func (o *outlet) send(parcels []parcel) error {
	confirms := make([]*amqp.DeferredConfirmation, 0, len(parcels))
	var failure error
	o.socket.gather(func() {
		for i := 0; i < len(parcels) && failure == nil; i++ {
			p := &parcels[i]
			var confirm *amqp.DeferredConfirmation
			if confirm, failure = o.ch.PublishWithDeferredConfirm(p.exchange, p.key, p.exchange == "", false, p.content); failure == nil {
				confirms = append(confirms, confirm)
			}
		}
	})
	rejected, certain := 0, true
	for i, confirm := range confirms {
		if !confirm.Wait() {
			rejected++
			certain = certain && parcels[i].exchange == "" // a topic's other queues may have taken it
		}
	}
	returned, open := <-o.returned
	switch {
	case !open || o.ch.IsClosed():
		return interruption(closeCause(o.closed), len(parcels))
	case failure != nil:
		return failure
	case len(returned) > 0:
		failure = fmt.Errorf("%q: %w", returned[0], errNoQueue)
	case rejected > 0:
		failure = errRejected
	}
	if failure != nil && certain && rejected+len(returned) == len(parcels) {
		return refused(failure)
	}
	return failure
}

// closeCause is for a channel that has closed.
func closeCause(closed <-chan *amqp.Error) error {
	if cause := <-closed; cause != nil {
		return cause
	}
	return amqp.ErrClosed
}

// interruption cannot tell which message made the broker close the channel, and it
// stored those before that one.
func interruption(cause error, parcels int) error {
	if parcels == 1 && (hasCode(cause, amqp.PreconditionFailed) || hasCode(cause, amqp.AccessRefused) || hasCode(cause, amqp.NotFound)) {
		return refused(cause)
	}
	return fmt.Errorf("RabbitMQ did not confirm: %w", cause)
}
