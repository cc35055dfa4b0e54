package bench

import (
	"cmp"
	"strings"
	"time"

	"jmsgate/gateway/stomp/client"
)

// Options describes one run. Fields that are zero take the defaults below.
type Options struct {
	URL     string
	Connect client.Options // login and the like, for every connection

	Destination string
	FanOut      bool // every consumer gets every message; implied by /topic/
	Selectors   bool // each consumer has a selector, and each message matches one
	Durable     bool // each consumer has a durable subscription, which is deleted afterwards
	Producers   int  // each has a connection of its own, as does each consumer
	Consumers   int
	BodySize    int
	Persistent  bool
	Receipts    int    // receipts that each producer may have outstanding; 0 asks for none
	Ack         string // auto, client or client-individual
	Prefetch    int    // messages; auto has no prefetch

	Match        string        // how a selector matches: equal, like or range
	Compressible bool          // bodies are JSON, not random
	Properties   int           // on each message
	Priorities   bool          // messages have each priority in turn, and keep their order only within one
	Delay        time.Duration // of each message; none may come early, and they have no order
	Nack         bool          // each message is refused once, and must come again

	// Only is send or receive, for half a run. One fills a queue with Count messages, and
	// another with the same options drains it, perhaps after a restart of the server.
	Only string

	// Transaction is how many messages a producer commits together; 0 is no
	// transactions. Receipts then counts commits, and is at least 1.
	Transaction int

	// At most one of these, Selectors and Transaction may be set.
	Groups       int  // message groups of each producer
	Patterns     int  // wildcard subscriptions below the destination, shared out among the consumers
	Destinations int  // queues or topics below the destination, shared out among the consumers
	Requests     bool // each producer waits for the reply to each message, on a temporary queue
	Browse       int  // the depth of a queue that is filled once and then browsed

	// Window is how far all producers together may run ahead of the oldest
	// undelivered message. Without it, a server that accepts faster than it
	// delivers would be measured on a backlog whose depth depends on the server.
	// The default is 10,000 messages or 32 MiB, and at least twice the receipts.
	Window int

	Rate     float64       // messages a second from all producers; 0 is as fast as possible
	Count    int64         // messages to measure; with Duration too, whichever ends first
	Duration time.Duration // how long to send
	WarmUp   time.Duration // unmeasured sending, drained before the measurement
	Timeout  time.Duration // how long without progress is a stall

	SendHeaders      []client.Header
	SubscribeHeaders []client.Header
}

// The defaults of Options, and the smallest body that can be checked.
const (
	DefaultDestination = "/queue/bench"
	DefaultBodySize    = 256
	DefaultAck         = ackAuto
	DefaultPrefetch    = 1000
	DefaultDuration    = 10 * time.Second
	DefaultTimeout     = 15 * time.Second
	MinBodySize        = fieldsSize + 2
)

const (
	ackAuto       = "auto"
	ackCumulative = "client"
	ackIndividual = "client-individual"

	matchEqual = "equal"
	matchRange = "range"

	onlySend    = "send"
	onlyReceive = "receive"

	priorities = 10

	defaultWindow      = 10_000
	defaultWindowBytes = 32 << 20

	maxBodySize    = 1 << 30
	maxConnections = 10_000
	maxProperties  = 10_000
	maxLanes       = 1_000_000
	maxWindow      = 100_000_000
	maxTransaction = 100_000
	// A producer reads its receipts between writes, so they must fit in the
	// sockets' buffers meanwhile.
	maxReceipts = 10_000
	minRate     = 0.001
)

func (o Options) withDefaults() Options {
	o.Destination = cmp.Or(o.Destination, DefaultDestination)
	o.FanOut = o.FanOut || strings.HasPrefix(o.Destination, "/topic/")
	o.Producers = cmp.Or(o.Producers, 1)
	o.Consumers = cmp.Or(o.Consumers, 1)
	o.BodySize = cmp.Or(o.BodySize, DefaultBodySize)
	o.Ack = cmp.Or(o.Ack, DefaultAck)
	o.Prefetch = cmp.Or(o.Prefetch, DefaultPrefetch)
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	o.Match = cmp.Or(o.Match, matchEqual)
	if o.Transaction > 0 || o.isAMQP() {
		o.Receipts = cmp.Or(o.Receipts, 1)
	}
	if o.Only != "" {
		o.Window = int(o.Count) + o.Producers*max(2*o.Transaction, 1)
	}
	o.Window = cmp.Or(o.Window,
		max(min(defaultWindow, defaultWindowBytes/o.BodySize), o.Producers*max(2*o.Receipts*o.perReceipt(), 1)))
	if o.Count == 0 {
		o.Duration = cmp.Or(o.Duration, DefaultDuration)
	}
	o.Connect.Limits.MaxBody = max(o.Connect.Limits.MaxBody, o.BodySize, 1<<20)
	o.Connect.Limits.MaxHeaders = max(o.Connect.Limits.MaxHeaders, 2*maxProperties)
	return o
}

// reorders says that a producer's messages may overtake each other.
func (o Options) reorders() bool { return o.Priorities || o.Delay > 0 || o.Nack }

// perReceipt is the number of messages that one receipt confirms.
func (o Options) perReceipt() int { return max(o.Transaction, 1) }

// sendInterval is the time between one producer's messages, or 0 without a rate.
func (o Options) sendInterval() float64 {
	if o.Rate == 0 {
		return 0
	}
	return float64(time.Second) * float64(o.Producers) / o.Rate
}
