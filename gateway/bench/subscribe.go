package bench

import (
	"context"
	"slices"
	"strconv"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

// subscribeBatch is how many subscriptions are asked for with one receipt.
const subscribeBatch = 100

// subscribe returns once the server has confirmed the consumer's subscriptions.
func (c *consumer) subscribe(ctx context.Context) error {
	headers := append(slices.Clone(c.run.SubscribeHeaders), client.Header{Name: "ack", Value: c.run.Ack})
	if c.run.Ack != ackAuto {
		headers = append(headers, c.run.server.prefetch(c.run.Prefetch, c.run.BodySize)...)
	}
	if c.run.Selectors {
		headers = append(headers, client.Header{Name: "selector", Value: c.run.selectorOf(c.index, c.run.server)})
	}
	if c.run.Durable {
		headers = append(headers, c.run.server.durable(nameOf(c.index))...)
	}
	if c.run.subjects() == 0 {
		return c.run.subscribe(ctx, c.conn, c.takeEarly, nameOf(c.index), c.run.Destination, headers...)
	}
	for key, asked := c.index, 1; key < c.run.subjects(); key, asked = key+c.run.Consumers, asked+1 {
		id, subject := strconv.Itoa(key), c.run.subjectOf(key)
		if asked%subscribeBatch != 0 && key+c.run.Consumers < c.run.subjects() {
			c.conn.Subscribe(id, subject, headers...)
		} else if err := c.run.subscribe(ctx, c.conn, c.takeEarly, id, subject, headers...); err != nil {
			return err
		}
	}
	return nil
}

// subscribe waits for the receipt, and gives earlier frames to early, which may be nil.
func (r *run) subscribe(ctx context.Context, conn *client.Conn, early func(*frame.Frame) error, id, destination string, headers ...client.Header) error {
	waiting, cancel := r.patience(ctx, "SUBSCRIBE")
	defer cancel()
	receipt := conn.NewReceipt()
	conn.Subscribe(id, destination, append(slices.Clip(headers), receipt)...)
	return conn.AwaitReceipt(waiting, receipt, early)
}

// takeEarly handles the leftovers that a server delivers before its receipt.
func (c *consumer) takeEarly(f *frame.Frame) error {
	if f.Command != frame.Message {
		return unexpectedUnlessGoodbye(f)
	}
	if err := c.take(f, c.run.now()); err != nil {
		return err
	}
	return c.finishRead()
}

// nameOf is a consumer's subscription id and, for a durable one, its name and client id.
func nameOf(consumer int) string { return "bench-" + strconv.Itoa(consumer) }

func (c *consumer) leave() {
	if name := nameOf(c.index); c.run.Durable {
		if c.run.server.isClassic() { // it deletes no subscription that is in use
			c.conn.Unsubscribe(name)
		}
		c.conn.Unsubscribe(name, c.run.server.durable(name)...)
	}
	sayGoodbye(c.conn)
}
