package semantics

import (
	"context"
	"errors"
	"time"
)

// Silence is how long a member may go unheard before it is out of reach.
const Silence = 3 * time.Second

// Links carry values between the gateways of a fleet, and hold no rule. A member is named by
// its address, which may be Self. Every method may be called from several goroutines at once.
type Links interface {
	Self() string
	// Serve passes to m what other members send. Until then they find this gateway out of reach.
	Serve(m Member)
	// Meet keeps in touch with some members from now on, as it does with each that calls.
	// It returns once each new one has answered and knows this gateway, or has failed to.
	Meet(members []string)
	// Forget stops calling a member until it calls, or is met again.
	Forget(member string)
	// Known lists the other members that it calls.
	Known() []string
	// InReach lists, in order, the other members that were heard within Silence. When one goes out
	// of reach or restarts, all calls and streams to and from it fail.
	InReach() []string
	Ask(ctx context.Context, member string, question Question) (Reply, error)
	// Attach has a member Host a consumer. The stream outlives the call.
	Attach(member string, attachment *Attachment) (Stream[Order, Notice], error)
}

// Member is this gateway, as the others see it.
type Member interface {
	Answer(ctx context.Context, question Question) Reply
	// Host serves a stream, which it closes.
	Host(attachment *Attachment, stream Stream[Notice, Order])
	// Changed says that a member has come into reach or gone out of it; a restart is both.
	// Calls come one at a time, and do not block.
	Changed(member string, inReach bool)
}

// Stream passes batches both ways, in order. One goroutine sends, and one receives.
type Stream[Out, In any] interface {
	// Send writes at once, and keeps nothing of the batch.
	Send(batch []Out) error
	// Receive returns a batch. The slice is valid until the next call, and its messages for good.
	Receive() ([]In, error)
	// Close makes calls on this side fail, and those on the other once it has received all
	// that was sent. It may be called from any goroutine, and more than once.
	Close()
}

// Question is one of Questions. Questions, replies and attachments suit encoding/gob.
type Question interface {
	answer(ctx context.Context, f *fleet) (any, error)
}

// Reply has a Value of a basic type, or a slice of one, unless it has a Fault.
type Reply struct {
	Value any
	Fault Fault
}

// Fault is an error on its way to another member. The zero Fault is none.
type Fault struct {
	Kind uint32
	Text string
}

// Order is what a proxy tells the owner of its queue.
type Order struct {
	Verb     uint8
	Tag, Arg uint64
}

// Notice is what an owner tells a proxy.
type Notice struct {
	Kind  uint8
	Tag   uint64
	Count uint32
	// Message is whole, or nil.
	Message *Message
	Text    string
}

// Elsewhere is the error for what only the owner of a store can do.
type Elsewhere struct {
	// Member is empty while the owner is out of reach, and the backend has yet to depose it.
	Member string
}

func (e *Elsewhere) Error() string {
	if e.Member == "" {
		return "it is claimed by a gateway that is out of reach, or not of this fleet"
	}
	return "it is owned by the gateway at " + e.Member
}

// Unwrap makes it an ErrInUse.
func (*Elsewhere) Unwrap() error { return ErrInUse }

// ownerIn is empty unless err names the member to go to.
func ownerIn(err error) string {
	if owner, elsewhere := errors.AsType[*Elsewhere](err); elsewhere {
		return owner.Member
	}
	return ""
}

// errMoved says that a member is not, or no longer, the one to ask.
var errMoved = errorOf(ErrUnavailable, "the owner has changed")

func isMoved(err error) bool { return errors.Is(err, errMoved) || errors.As(err, new(*Elsewhere)) }
