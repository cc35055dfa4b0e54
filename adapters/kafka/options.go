// Package kafka keeps messages in Kafka topics, and all that it knows about them in
// a compacted topic of the same cluster. docs/kafka.md describes both.
package kafka

import (
	"cmp"
	"crypto/tls"
	"log/slog"
	"time"

	"jmsgate/semantics"
)

// Options says which cluster to use, and how.
type Options struct {
	Brokers []string
	TLS     *tls.Config
	SASL    SASL

	// Prefix begins the names of the gateway's own topics and transactional ids.
	// The default is "jmsgate.".
	Prefix string
	// Create allows the backend to create, alter and delete topics.
	Create bool
	// Partitions is for the queues and topics that it creates; 0 is one.
	Partitions int
	// ReplicationFactor 0 is the cluster's own.
	ReplicationFactor int
	// MaxMessageSize is the largest body in bytes. The default is 64 MiB.
	MaxMessageSize int
	// Place may be nil.
	Place func(semantics.Destination) Placement
	// Timeout bounds a send, and any other call that needs the cluster. The default is 20 s.
	Timeout time.Duration
	Log     *slog.Logger
}

// SASL is a login. Its Mechanism is PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.
type SASL struct{ Mechanism, Username, Password string }

// Placement ties a destination to an existing topic.
type Placement struct {
	NativeName string
	Start      Start
}

// Start is where a store first reads a topic from. The zero value is the earliest
// record for a queue, and the latest for a subscription.
type Start struct {
	Earliest, Latest bool
	Time             time.Time
}

const (
	// headroom is what a record may take beside its body.
	headroom = 1 << 20
	// largestBatch fits in a request of the size that brokers take by default.
	largestBatch = 99 << 20
)

func (o Options) withDefaults() Options {
	o.Prefix = cmp.Or(o.Prefix, "jmsgate.")
	o.Partitions = cmp.Or(o.Partitions, 1)
	o.ReplicationFactor = cmp.Or(o.ReplicationFactor, -1)
	o.MaxMessageSize = min(cmp.Or(o.MaxMessageSize, 64<<20), largestBatch-headroom)
	o.Timeout = cmp.Or(o.Timeout, 20*time.Second)
	o.Log = cmp.Or(o.Log, slog.Default())
	if o.Place == nil {
		o.Place = func(semantics.Destination) Placement { return Placement{} }
	}
	return o
}
