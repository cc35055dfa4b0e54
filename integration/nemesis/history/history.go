// Package history holds what the clients of a fault test did and were told, and judges it.
package history

import (
	"slices"
	"time"
)

// History is one run, from empty queues to drained ones.
type History struct {
	Clients []*Client
	Faults  []*Fault
}

// Order says how much of one sender's order a place keeps.
type Order int

const (
	// Unordered places get delayed or resent messages.
	Unordered Order = iota
	// PerConsumer is the order that each of several competing consumers sees.
	PerConsumer
	// Total is the order, within a group, that all consumers see together.
	Total
)

// Place is a queue, a subscription, or the part of a queue that a selector picks.
type Place struct {
	Name  string
	Order Order
}

// Message is known by a number that grows with each new one.
type Message struct {
	Place *Place
	ID    int
}

// Client is one connection. One goroutine at a time may record in it.
type Client struct {
	Name     string
	Gateway  int
	Consumes []*Place
	// Leaving is when it wrote DISCONNECT, if it did.
	Opened, Leaving, Closed time.Time
	// Dropped says why it ended, unless its DISCONNECT was confirmed.
	Dropped error

	requests   []*Request
	deliveries []*Delivery
}

// Outcome is what a client knows of a request.
type Outcome int

const (
	// Unknown may have taken effect, or may yet.
	Unknown Outcome = iota
	// Confirmed got its receipt.
	Confirmed
	// Failed was refused or rolled back.
	Failed
)

// Request is one send, one acknowledgement, or a transaction of several.
type Request struct {
	Sends             []Send
	Acks              []*Delivery
	Transaction       bool
	Invoked, Answered time.Time
	Outcome           Outcome

	client *Client
}

// Send may be made again, with a duplicate id, in another request.
type Send struct {
	Message
	Group string
	// Due is the earliest time for a delivery.
	Due time.Time
}

// Delivery is one MESSAGE frame.
type Delivery struct {
	Message
	At        time.Time
	MessageID string
	// Damaged says that the body is not the one that was sent.
	Redelivered, Damaged bool

	client *Client
	ack    *Request
}

// Invoke records a request before it is written.
func (c *Client) Invoke(r *Request) {
	r.client, c.requests = c, append(c.requests, r)
	for _, d := range r.Acks {
		d.ack = r
	}
}

// Receive records a delivery.
func (c *Client) Receive(d *Delivery) {
	d.client, c.deliveries = c, append(c.deliveries, d)
}

// Fault lasts until it has been mended, and messages flow again.
type Fault struct {
	Kind, Detail string
	// Gateways are those whose clients may get an error.
	Gateways []int
	// Deposes says that an owner may have been replaced while it lived.
	Deposes bool
	// OfBroker says that a broker went down, and came back.
	OfBroker     bool
	Began, Ended time.Time
	// Takeover is how long every place took to serve again while the fault was held. It is 0 if nobody waited for that.
	Takeover time.Duration
}

func (h *History) faultsBetween(from, to time.Time) (faults []*Fault) {
	for _, f := range h.Faults {
		if f.Began.Before(to) && f.Ended.After(from) {
			faults = append(faults, f)
		}
	}
	return faults
}

// aftermath is how long a gateway may take to tell its clients of a fault that has ended.
const aftermath = 2 * time.Second

// Bystanders are the clients that lost their connection though no fault touched their gateway.
func (h *History) Bystanders() (clients []*Client) {
	for _, c := range h.Clients {
		touches := func(f *Fault) bool { return slices.Contains(f.Gateways, c.Gateway) }
		if c.Dropped != nil && !slices.ContainsFunc(h.faultsBetween(c.Closed.Add(-aftermath), c.Closed), touches) {
			clients = append(clients, c)
		}
	}
	return clients
}
