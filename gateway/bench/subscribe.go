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

// subscribe returns once the server has confirmed the subscription.
func (c *consumer) subscribe(ctx context.Context) error {
	receipt := c.conn.NewReceipt()
	headers := append(slices.Clone(c.run.SubscribeHeaders), receipt, client.Header{Name: "ack", Value: c.run.Ack})
	if c.run.Ack != ackAuto {
		headers = append(headers, prefetchHeaders(c.conn.Server(), c.run.Prefetch, c.run.BodySize)...)
	}
	if c.run.Selectors {
		headers = append(headers, client.Header{Name: "selector", Value: selectorOf(c.index)})
	}
	c.conn.Subscribe("bench-"+strconv.Itoa(c.index), c.run.Destination, headers...)
	return c.conn.AwaitReceipt(ctx, receipt, c.takeEarly)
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
