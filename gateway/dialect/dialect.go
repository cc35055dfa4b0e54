// Package dialect has the habits of ActiveMQ Classic, Artemis and RabbitMQ, as data
// that all front ends share: how they spell destinations and headers, and where they conflict.
package dialect

import "jmsgate/semantics"

// Dialect settles what the brokers disagree on. Every spelling works under each.
type Dialect struct {
	// Name is empty for the default.
	Name string
	// Likeness is the broker that the default server header names. Some clients pick their headers by it.
	Likeness string
	// Server replaces the default server header.
	Server string

	// DefaultKind is that of a name with no prefix or, with FindsQueues, of one that no queue has.
	DefaultKind semantics.Kind
	FindsQueues bool
	// QueuePrefixes and TopicPrefixes are tried before the usual ones.
	QueuePrefixes, TopicPrefixes []string
	// ImplicitReplies lets reply-to alone subscribe to a temporary queue.
	ImplicitReplies bool

	// AnyName takes an unknown prefix, as in /app/x, for part of the name.
	AnyName bool
	// HasOptions takes ?option=value for no part of a name.
	HasOptions bool
	// ClampsPriority takes a priority above 9 for 9.
	ClampsPriority bool
	// ChecksClaimedUser refuses a user-id header that is not the login.
	ChecksClaimedUser bool
	// SharesNames lets connections share a client id and any durable name, and delete one that is not there.
	SharesNames bool
	// EchoesPrefix shows a subscriber the names of messages as it spelt its own.
	EchoesPrefix bool
	// EscapesSlash says that %2F in a name stands for a slash.
	EscapesSlash bool
	// ReplyQueuePrefix begins the name that others see for a temporary queue.
	ReplyQueuePrefix string
	// ConfirmsLostReplies confirms a send to a temporary destination that has ended.
	ConfirmsLostReplies bool
	// LengthMeansBytes tells text from bytes by content-length, whatever the content type.
	LengthMeansBytes bool
	// AlwaysSendsLength gives text a content-length too; SendsLengthFrom11, only from STOMP 1.1 on.
	AlwaysSendsLength, SendsLengthFrom11 bool
	// ReturnsHeader, if set, tells on a redelivery how many came before.
	ReturnsHeader string
	// MillisPerTimestamp is the unit of the timestamp header.
	MillisPerTimestamp int64
	// DelayUsesUpTTL makes a time to live count from the send under AMQ_SCHEDULED_ headers too.
	DelayUsesUpTTL bool
	// DeletesUnlessTold ends a subscription with its last consumer unless it has auto-delete:false.
	DeletesUnlessTold bool
	// Prefetch applies to a consumer that names none.
	Prefetch int
	// PrefetchSizeIsBytes is the unit of activemq.prefetchSize.
	PrefetchSizeIsBytes bool
}

// Unlimited stands in for a prefetch that has no limit.
const Unlimited = 1_000_000

// Names are those that a listener may choose.
var Names = []string{"classic", "artemis", "rabbitmq"}

// Named returns a dialect for the caller to adjust. The empty name is the default.
func Named(name string) (Dialect, bool) {
	d := Dialect{
		Name: name, Likeness: "ActiveMQ", DefaultKind: semantics.Queue, ReplyQueuePrefix: "/remote-temp-queue/",
		MillisPerTimestamp: 1, Prefetch: semantics.DefaultPrefetch,
	}
	switch name {
	case "":
		d.ImplicitReplies, d.HasOptions = true, true
	case "classic":
		d.LengthMeansBytes, d.AnyName, d.HasOptions, d.ClampsPriority = true, true, true, true
	case "artemis":
		d.Likeness, d.DefaultKind = "ActiveMQ-Artemis", semantics.Topic
		d.EchoesPrefix, d.DelayUsesUpTTL, d.PrefetchSizeIsBytes = true, true, true
		d.FindsQueues = true
		d.AnyName, d.SharesNames, d.SendsLengthFrom11, d.ClampsPriority = true, true, true, true
	case "rabbitmq":
		d.Likeness, d.ReplyQueuePrefix, d.MillisPerTimestamp, d.Prefetch = "RabbitMQ", "/reply-queue/", 1000, Unlimited
		d.ImplicitReplies, d.EscapesSlash, d.ConfirmsLostReplies, d.AlwaysSendsLength, d.DeletesUnlessTold = true, true, true, true, true
		d.ClampsPriority, d.ChecksClaimedUser, d.ReturnsHeader = true, true, "x-delivery-count"
	default:
		return Dialect{}, false
	}
	return d, true
}

// Default is the dialect of a listener that names none.
func Default() *Dialect {
	d, _ := Named("")
	return &d
}
