package bench

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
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
	Producers   int  // each has a connection of its own, as does each consumer
	Consumers   int
	BodySize    int
	Persistent  bool
	Receipts    int    // receipts that each producer may have outstanding; 0 asks for none
	Ack         string // auto, client or client-individual
	Prefetch    int    // messages; auto has no prefetch

	// Transaction is how many messages a producer commits together; 0 is no
	// transactions. Receipts then counts commits, and is at least 1.
	Transaction int

	// At most one of these, Selectors and Transaction may be set.
	Groups   int  // message groups of each producer
	Patterns int  // wildcard subscriptions below the destination, shared out among the consumers
	Requests bool // each producer waits for the reply to each message, on a temporary queue
	Browse   int  // the depth of a queue that is filled once and then browsed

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
	MinBodySize        = stampSize
)

const (
	ackAuto       = "auto"
	ackCumulative = "client"
	ackIndividual = "client-individual"

	defaultWindow      = 10_000
	defaultWindowBytes = 32 << 20

	maxBodySize    = 1 << 30
	maxConnections = 10_000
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
	if o.Transaction > 0 {
		o.Receipts = cmp.Or(o.Receipts, 1)
	}
	o.Window = cmp.Or(o.Window,
		max(min(defaultWindow, defaultWindowBytes/o.BodySize), o.Producers*max(2*o.Receipts*o.perReceipt(), 1)))
	if o.Count == 0 {
		o.Duration = cmp.Or(o.Duration, DefaultDuration)
	}
	o.Connect.Limits.MaxBody = max(o.Connect.Limits.MaxBody, o.BodySize, 1<<20)
	return o
}

func (o Options) validate() error {
	if err := cmp.Or(
		inRange("producers", o.Producers, 1, maxConnections),
		inRange("consumers", o.Consumers, 1, maxConnections),
		inRange("producers times consumers", o.Producers*o.Consumers, 1, maxLanes),
		inRange("body size", o.BodySize, MinBodySize, maxBodySize),
		inRange("receipts", o.Receipts, 0, maxReceipts),
		inRange("prefetch", o.Prefetch, 1, math.MaxInt32),
		inRange("transaction", o.Transaction, 0, maxTransaction),
		inRange("producers times groups", o.Producers*o.Groups, 0, maxLanes),
		inRange("patterns", o.Patterns, 0, maxLanes),
		inRange("depth to browse", o.Browse, 0, maxWindow),
		o.validateKind(),
		// An open transaction must leave room to finish it.
		inRange("window", o.Window, o.Producers*max(2*o.Transaction, 1), maxWindow),
	); err != nil {
		return err
	}
	switch {
	case !slices.Contains([]string{ackAuto, ackCumulative, ackIndividual}, o.Ack):
		return fmt.Errorf("ack mode %q is not %s, %s or %s", o.Ack, ackAuto, ackCumulative, ackIndividual)
	case o.Count < 0 || o.Duration < 0 || o.WarmUp < 0 || o.Timeout < 0:
		return errors.New("count, duration, warm-up and timeout cannot be negative")
	case o.Rate != 0 && (o.Rate < minRate || math.IsNaN(o.Rate) || math.IsInf(o.Rate, 0)):
		return fmt.Errorf("rate is %v, and must be 0 or a number from %v up", o.Rate, minRate)
	case o.Transaction > 0 && o.Rate != 0:
		return errors.New("transactions are sent as fast as they are confirmed, so they take no rate")
	case o.Transaction > 0 && o.Count%int64(o.Producers*o.Transaction) != 0:
		return fmt.Errorf("count is %d, and must be a multiple of %d, a transaction for each producer", o.Count, o.Producers*o.Transaction)
	}
	return nil
}

// validateKind refuses options that the kind of run would ignore.
func (o Options) validateKind() error {
	kinds := []bool{o.Groups > 0, o.Patterns > 0, o.Requests, o.Browse > 0}
	switch chosen := len(slices.DeleteFunc(kinds, func(on bool) bool { return !on })); {
	case chosen == 0:
		return nil
	case chosen > 1 || o.Selectors || o.Transaction > 0:
		return errors.New("choose one of groups, patterns, requests, browse, selectors and transaction")
	case o.FanOut != (o.Patterns > 0):
		return errors.New("patterns need a topic, and groups, requests and browse need a queue")
	case o.keys() == 0 && (o.Rate != 0 || o.Receipts > 0 || o.Ack != ackAuto):
		return errors.New("requests and browse take no rate, receipts or ack mode")
	case o.Browse > 0 && o.Producers*o.Consumers > 1:
		return errors.New("browse uses one connection")
	}
	return nil
}

func inRange(name string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %d, and must be from %d to %d", name, value, least, most)
	}
	return nil
}

// perReceipt is the number of messages that one receipt confirms.
func (o Options) perReceipt() int { return max(o.Transaction, 1) }

// sendInterval is the time between one producer's messages, or 0 without a rate.
func (o Options) sendInterval() float64 {
	if o.Rate == 0 {
		return 0
	}
	return float64(time.Second) * float64(o.Producers) / o.Rate
}
