package semantics

import (
	"errors"
	"slices"
)

// ErrDenied marks a request that the user has no right to make.
var ErrDenied = errors.New("denied")

// PropertyUserID names the user who sent a message (§3.5.9).
const PropertyUserID = "JMSXUserID"

// Identity is who has logged in, and from where.
type Identity struct {
	// User is empty on a gateway that has no users.
	User string
	// Address is the client's host:port, and Protocol the scheme of its listener.
	Address, Protocol string
}

// Right is something that a user may do with a destination.
type Right uint8

// The rights. The last includes the others.
const (
	MaySend Right = iota
	MayReceive
	MayAdminister
)

func (r Right) String() string { return [...]string{"send to", "receive from", "administer"}[r] }

// Rights are the patterns on which a user has each right.
type Rights struct {
	Send, Receive, Admin []Destination
	// Monitor shows every list and metric, and no message.
	Monitor bool
}

var allQueues, allTopics = Destination{Queue, anyRest}, Destination{Topic, anyRest}

// Everywhere is the patterns that match all queues and topics.
func Everywhere() []Destination { return []Destination{allQueues, allTopics} }

// Alias is a Name that a backend keeps in the same place as another destination. To use it takes the right on both.
type Alias struct{ Name, Of Destination }

// grant reports whether one pattern gives the right on all that d matches.
func (r *Rights) grant(right Right, d Destination) bool {
	covers := func(pattern Destination) bool { return pattern.Covers(d) }
	return right == MaySend && slices.ContainsFunc(r.Send, covers) ||
		right == MayReceive && slices.ContainsFunc(r.Receive, covers) ||
		slices.ContainsFunc(r.Admin, covers)
}
