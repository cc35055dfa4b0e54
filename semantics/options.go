package semantics

import "log/slog"

// Options configure a Broker.
type Options struct {
	// Backends hold the messages, by name. Their owner closes them, after the Broker.
	Backends map[string]Backend
	// DefaultBackend holds what no rule places.
	DefaultBackend string
	Rules          Rules
	// Declared is made at start, so that it collects before its first consumer.
	Declared []Declaration
	// DeclaredOnly refuses a destination that is neither declared nor the
	// dead-letter queue of one that is.
	DeclaredOnly bool
	// Users has the rights of each user. With none, everyone may do everything.
	Users   map[string]Rights
	Aliases []Alias
	Limits  Limits
	// Fleet is nil unless the gateway is one of several.
	Fleet Links
	Log   *slog.Logger
}

// Declaration is a queue, a topic, or a shared durable subscription to a topic.
type Declaration struct {
	// Destination may be a pattern if it is a topic.
	Destination  Destination
	Subscription string
	Selector     string
	// Bind, if set, is a topic that fills the queue.
	Bind Destination
	// Owner, if set, keeps the subscription from all users but that one and its administrators.
	Owner string
}

// subscription returns the one that the declaration makes, if any.
func (d Declaration) subscription() (key subscriptionKey, topic Destination, ok bool) {
	if d.Bind != (Destination{}) {
		return bindingKey(d.Destination), d.Bind, true
	}
	if queue, topic, virtual := virtualTopicOf(d.Destination); virtual {
		return bindingKey(queue), topic, true
	}
	return subscriptionKey{name: d.Subscription, durable: true}, d.Destination, d.Subscription != ""
}

// Limits bound what clients can make the gateway hold.
type Limits struct {
	// MaxMessageSize is the largest body in bytes.
	MaxMessageSize int
	// Memory is what all buffered messages may take together, in bytes.
	Memory int64
	// MaxSubscriptions and MaxTransactions bound what one session has open.
	MaxSubscriptions int
	MaxTransactions  int
}

// DefaultLimits are well above real use.
func DefaultLimits() Limits {
	return Limits{
		MaxMessageSize:   64 << 20,
		Memory:           256 << 20,
		MaxSubscriptions: 20_000,
		MaxTransactions:  1000,
	}
}
