// Package rabbitmq keeps messages and state in RabbitMQ 4, where native AMQP 0-9-1
// clients can read and write the same queues and topics. docs/rabbitmq.md describes it.
package rabbitmq

import (
	"cmp"
	"crypto/tls"
	"log/slog"
	"time"

	"jmsgate/semantics"
)

// brokerSizeLimit is RabbitMQ's default max_message_size. A client cannot ask for the real one.
const brokerSizeLimit = 16 << 20

// Options says how to reach a broker, and what may be done there.
type Options struct {
	// URLs are amqp:// or amqps:// addresses of one cluster, tried in turn.
	URLs []string
	// TLS is for amqps:// addresses. Nil trusts the system's roots.
	TLS *tls.Config
	// Exchange carries the topics. The default is amq.topic.
	Exchange string
	// Prefix begins the names of the gateway's own queues. The default is "jmsgate.".
	Prefix string
	// Create allows lasting queues and the exchange to be made and deleted.
	Create bool
	// MaxMessageSize lowers the limit on a body from 16 MiB.
	MaxMessageSize int
	// Place may be nil.
	Place func(semantics.Destination) Placement
	// Timeout bounds a send. The default is 20 s.
	Timeout time.Duration
	// Fleet says that other gateways work on the same stores, and wait to take over this one's claims.
	Fleet bool
	Log   *slog.Logger
}

// Placement says where a destination is in the broker.
type Placement struct {
	// NativeName is a queue's name or a topic's routing key, if not the usual one.
	NativeName string
	// NativePriority sets the basic property, which native consumers know, but by which
	// RabbitMQ lets a message overtake from any depth.
	NativePriority bool
}

func (o Options) withDefaults() Options {
	o.Exchange = cmp.Or(o.Exchange, "amq.topic")
	o.Prefix = cmp.Or(o.Prefix, "jmsgate.")
	o.MaxMessageSize = min(cmp.Or(o.MaxMessageSize, brokerSizeLimit), brokerSizeLimit)
	o.Timeout = cmp.Or(o.Timeout, 20*time.Second)
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	return o
}

// heartbeat decides how soon the broker frees the locks and leases of a silent gateway:
// after two to three times as long.
func (o Options) heartbeat() time.Duration {
	if o.Fleet {
		return fleetHeartbeat
	}
	return loneHeartbeat
}

// longPatience bounds a call that does harm if it is given up.
func (o Options) longPatience() time.Duration { return max(o.Timeout, time.Minute) }

func (o Options) placement(d semantics.Destination) Placement {
	if o.Place == nil || d.Kind == semantics.Private {
		return Placement{}
	}
	return o.Place(d)
}

// MaxBodySize is the largest body that a destination takes, unless the broker has a lower limit.
func MaxBodySize(o Options, d semantics.Destination) (int, error) {
	if _, err := NativeName(o, d); err != nil {
		return 0, err
	}
	return o.withDefaults().MaxMessageSize, nil
}
