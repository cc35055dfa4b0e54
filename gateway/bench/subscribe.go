package bench

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

// The selectors compare strings, the one form that every broker with selectors
// evaluates on a STOMP header without being told to convert.
const selectorHeader = "shard"

func shardOf(consumer int) string { return "s" + strconv.Itoa(consumer) }

func selectorOf(consumer int) string {
	return fmt.Sprintf("%s = '%s'", selectorHeader, shardOf(consumer))
}

// subscribeBatch is how many subscriptions are asked for with one receipt.
const subscribeBatch = 100

// subscribe returns once the server has confirmed the consumer's subscriptions.
func (c *consumer) subscribe(ctx context.Context) error {
	headers := append(slices.Clone(c.run.SubscribeHeaders), client.Header{Name: "ack", Value: c.run.Ack})
	if c.run.Ack != ackAuto {
		headers = append(headers, prefetchHeaders(c.conn.Server(), c.run.Prefetch, c.run.BodySize)...)
	}
	if c.run.Selectors {
		headers = append(headers, client.Header{Name: "selector", Value: selectorOf(c.index)})
	}
	if c.run.Patterns == 0 {
		return c.run.subscribe(ctx, c.conn, c.takeEarly, "bench-"+strconv.Itoa(c.index), c.run.Destination, headers...)
	}
	for key, asked := c.index, 1; key < c.run.Patterns; key, asked = key+c.run.Consumers, asked+1 {
		id, pattern := strconv.Itoa(key), c.run.patternOf(key)
		if asked%subscribeBatch != 0 && key+c.run.Consumers < c.run.Patterns {
			c.conn.Subscribe(id, pattern, headers...)
		} else if err := c.run.subscribe(ctx, c.conn, c.takeEarly, id, pattern, headers...); err != nil {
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
	if _, err := c.take(f); err != nil {
		return err
	}
	return c.finishRead()
}

// artemisOverhead is a generous size for all of a message but its body.
const artemisOverhead = 512

// prefetchHeaders asks each broker for the same window in its own spelling.
// Artemis counts bytes, and would read ActiveMQ Classic's header as bytes too.
func prefetchHeaders(server string, messages, bodySize int) []client.Header {
	if strings.Contains(server, "Artemis") {
		size := min(int64(messages)*int64(bodySize+artemisOverhead), math.MaxInt32)
		return []client.Header{{Name: "consumer-window-size", Value: strconv.FormatInt(size, 10)}}
	}
	return []client.Header{
		{Name: "prefetch-count", Value: strconv.Itoa(messages)},
		{Name: "activemq.prefetchSize", Value: strconv.Itoa(messages)},
	}
}
