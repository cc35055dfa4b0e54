package semantics

import (
	"fmt"
	"time"
)

// Ref names what holds messages: a queue, or a durable subscription.
type Ref struct {
	// Destination is the queue. Of a subscription it is the topic, which a caller may leave out.
	Destination  Destination
	ClientID     string
	Subscription string
}

func (r Ref) String() string {
	if r.Subscription == "" {
		return r.Destination.String()
	}
	return fmt.Sprintf("subscription %q", r.Subscription)
}

// Counters count messages at this gateway. They start again with the gateway, and with
// a destination that is made anew.
type Counters struct {
	// Sent counts a delayed message when it is due.
	Sent int64
	// Delivered includes Redelivered.
	Delivered, Redelivered int64
	Acknowledged           int64
	DeadLetters, Expired   int64
	// Removed were purged or redriven.
	Removed int64
}

// DestinationView is a queue, a topic, a temporary one of either, or a durable
// subscription. Times are in epoch milliseconds.
type DestinationView struct {
	Ref
	Backend string
	// Owner is the user whose subscription it is, if any.
	Owner string
	// Claimed says that this gateway dispatches the messages, and so knows best.
	Claimed bool

	// Depth includes InFlight, which are with consumers or in their transactions.
	Depth, InFlight int64
	// Estimated says that Depth may be off, as the backend was not asked just now or could not tell.
	Estimated bool
	// Oldest is when the first message began to wait; 0 if there is none, or that is not known.
	Oldest int64
	// OldestEstimated says that it may have begun earlier.
	OldestEstimated bool
	// Delayed is known only to the gateway that moves the backend's delayed messages.
	Delayed int64

	// Consumers leaves out browsers and, of a topic, those of durable subscriptions.
	Consumers int
	// NativeConsumers says that other programs are taking messages from the backend.
	NativeConsumers bool
	Paused          bool
	// Alert says that Depth has reached AlertBacklog, which is 0 if the policy has none.
	Alert        bool
	AlertBacklog int
	// DeadLetter is where its failed messages go.
	DeadLetter       Destination
	HoldsDeadLetters bool
	// BoundTo is the topic that fills the queue, if any.
	BoundTo Destination

	Counters
}

// SubscriptionView is a subscription to a topic, of any kind.
type SubscriptionView struct {
	// DestinationView has no Counters unless the subscription is durable, as they are then the topic's.
	DestinationView
	Selector                           string
	Durable, Shared, NoLocal, Declared bool
}

// ConsumerView is one consumer of a queue or subscription.
type ConsumerView struct {
	// Connection is the ID of its session, or 0 if its client is at another member of the fleet.
	Connection              uint64
	ClientID, User, Address string
	Subscription            string
	Selector                string
	Mode                    AckMode
	Exclusive, Browser      bool
	Priority                int
	Unacknowledged          int
	// Credit is how many more it may be given, or -1 for any number.
	Credit int64
	// StandsBy says why it is given nothing now, and is empty if it would be.
	StandsBy string
}

// BackendView is the state of one backend, as this gateway finds it.
type BackendView struct {
	Name string
	// Failure is nil if the backend is reachable.
	Failure error
	// Counters are those of all its destinations, also of those that are no more.
	Counters
	// Confirms has the time that each batch of sends took to be stored.
	Confirms Histogram
	// FailedBatches were refused, or had an unknown outcome.
	FailedBatches int64
	// Lost counts the records that the backend removed before they were consumed.
	Lost int64
}

// Histogram is in the form that Prometheus takes.
type Histogram struct {
	Count uint64
	Sum   time.Duration
	// AtMost counts, by a bound in seconds, all that took no longer.
	AtMost map[float64]uint64
}

// MessageState says what a stored message waits for.
type MessageState string

// The states of a message.
const (
	Waiting  MessageState = "waiting"
	InFlight MessageState = "in-flight"
	// Resting waits for Attempts.RetryAt.
	Resting MessageState = "resting"
	// HeldForGroup waits for the consumer of its group, or behind another message of it.
	HeldForGroup MessageState = "held-for-group"
)

// MessageView is a message in its queue.
type MessageView struct {
	Message  *Message
	State    MessageState
	Attempts Attempts
}

// Progress tells how far an action has come. Its last value is the action's result.
type Progress struct {
	// Total is how many messages the action expects to look at, or 0 if it cannot tell.
	Total, Scanned int64
	// Done were counted, purged, redriven, cancelled or restored.
	Done int64
	// InFlight were selected, and left with their consumers.
	InFlight int64
	// Skipped were selected, and have nowhere to go. SkipReason is that of the first.
	Skipped    int64
	SkipReason string
}

// Selection picks messages.
type Selection struct {
	Selector string
	// ID, unless empty, is the id that they must have.
	ID string
}

// Action is what purging, redriving and cancelling have in common.
type Action struct {
	Selection
	// Limit, unless 0, is the most that are done.
	Limit int64
	// DryRun only counts what would be done.
	DryRun bool
	// Vet, unless nil, says why a redrive may not send to a queue, or to a subscription of a topic.
	Vet func(to Destination) error
	// Report, unless nil, is called after each batch, on the caller's goroutine.
	Report func(Progress)
}

// BrowseRequest asks for one page.
type BrowseRequest struct {
	Selection
	// Cursor is empty, or the Next of the page before.
	Cursor string
	// Limit is the most messages, and at least 1. A page also ends at a few megabytes.
	Limit int
	// HeadsOnly loads no body that is not at hand.
	HeadsOnly bool
}

// MessagePage is some of a queue, in the order of its store.
type MessagePage struct {
	Messages []MessageView
	// Next is empty after the last page.
	Next    string
	Scanned int64
}

// DelayedScope picks delayed messages by where they go and where they wait. The zero value takes all.
type DelayedScope struct {
	// To may be a pattern.
	To      Destination
	Backend string
}

// DelayedView is a message that is not yet due.
type DelayedView struct {
	// Message may lack its body.
	Message *Message
	To      Destination
	Due     int64
	// Repeat is zero unless the message stands for a series. Its Times are those left in this round.
	Repeat Repeat
	// Cursor asks for those after this one. Cursors sort as the messages do, also across backends.
	Cursor string
}

// DelayedPage has the first delayed messages by due time.
type DelayedPage struct {
	Messages []DelayedView
	// Total counts all that were selected, on any page.
	Total int64
	Next  string
}

// Exported is one item of a backup: a Definition, a Message or, with neither, an empty queue.
type Exported struct {
	// Ref is where the item is. Restore puts it there, so changing the queue moves it.
	Ref        Ref
	Definition *Definition
	// Message is whole. DecodeMessage makes it again from its Head and Body.
	Message  *Message
	Attempts Attempts
	// Delayed says that the message is not yet due. Its head has the time, and the series.
	Delayed bool
}

// Definition is a durable subscription or, if its Ref is a queue, the binding of that queue.
type Definition struct {
	Topic           Destination
	Selector        string
	Shared, NoLocal bool
	Owner           string
	// Since is the stamp of its creation, which decides the delayed messages that it gets.
	Since int64
}
