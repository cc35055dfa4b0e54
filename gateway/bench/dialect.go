package bench

import (
	"math"
	"strconv"
	"strings"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

// brand is what a server calls itself. Its methods ask each broker for the same thing in its own spelling.
type brand string

func (b brand) isRabbitMQ() bool { return strings.HasPrefix(string(b), "RabbitMQ") }
func (b brand) isArtemis() bool  { return strings.Contains(string(b), "Artemis") }
func (b brand) isClassic() bool  { return strings.HasPrefix(string(b), "ActiveMQ/") }

// appendPersistent says it either way, since servers differ on the default. RabbitMQ's
// default is false, and it would take the word to mean a private, transient queue.
func (b brand) appendPersistent(dst []byte, persistent bool) []byte {
	if !persistent && b.isRabbitMQ() {
		return dst
	}
	return frame.AppendHeader(dst, frame.V10, "persistent", strconv.FormatBool(persistent))
}

func (b brand) delayHeader() string {
	if b.isClassic() || b.isArtemis() {
		return "AMQ_SCHEDULED_DELAY"
	}
	return "delivery-delay"
}

// artemisOverhead is a generous size for all of a message but its body.
const artemisOverhead = 512

// prefetch is in bytes for Artemis, which would read ActiveMQ Classic's header as bytes too.
func (b brand) prefetch(messages, bodySize int) []client.Header {
	if b.isArtemis() {
		size := min(int64(messages)*int64(bodySize+artemisOverhead), math.MaxInt32)
		return []client.Header{{Name: "consumer-window-size", Value: strconv.FormatInt(size, 10)}}
	}
	return []client.Header{
		{Name: "prefetch-count", Value: strconv.Itoa(messages)},
		{Name: "activemq.prefetchSize", Value: strconv.Itoa(messages)},
	}
}

// comparingNumbers tells Artemis to read a header's text as a number, as the others do unasked.
func (b brand) comparingNumbers(selector string) string {
	if b.isArtemis() {
		return "convert_string_expressions:" + selector
	}
	return selector
}

// durable makes a subscription with SUBSCRIBE, and deletes it with UNSUBSCRIBE.
func (b brand) durable(name string) []client.Header {
	switch {
	case b.isRabbitMQ():
		return []client.Header{{Name: "durable", Value: "true"}, {Name: "auto-delete", Value: "false"}}
	case b.isArtemis():
		return []client.Header{{Name: "durable-subscription-name", Value: name}}
	case b.isClassic():
		return []client.Header{{Name: "activemq.subscriptionName", Value: name}}
	}
	return []client.Header{{Name: "subscription-name", Value: name}, {Name: "durable", Value: "true"}}
}

// amqpAddress is that of a queue.
func (b brand) amqpAddress(destination string) string {
	name := strings.TrimPrefix(destination, "/queue/")
	if b.isRabbitMQ() {
		return "/queues/" + name
	}
	return name
}
