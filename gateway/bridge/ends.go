package bridge

import (
	"context"

	"jmsgate/semantics"
)

// A batch ends with the message that takes it to one of these.
const (
	batchMessages = 4096
	batchBytes    = 2 << 20
)

// connected is what a source and a target have in common.
type connected interface {
	// gateway is the id of the broker's process if that is a jmsgate, and otherwise empty.
	gateway() string
	close()
}

// taken is a message that its source has yet to hear about.
type taken struct {
	message *semantics.Message
	// tag is what the source knows it by; over STOMP, ack is the frame that acknowledges it.
	tag uint64
	ack []byte
	// kept leaves it unacknowledged, and skipped acknowledges it though it does not cross.
	kept, skipped bool
	// refusals counts those that it has met alone, in a row. overtaken says that the target has since taken a later one.
	refusals  int
	overtaken bool
}

// source gives messages. Closing it returns those that are not acknowledged.
type source interface {
	connected
	// take waits for the next batch, and appends it.
	take(ctx context.Context, batch []taken) ([]taken, error)
	// settle acknowledges those that are not kept.
	settle(ctx context.Context, batch []taken) error
}

// parcel is a message as it goes to the target.
type parcel struct {
	to    semantics.Destination
	draft semantics.Draft
	// index is that of the message in its batch.
	index int
	// refusal says why it can never cross.
	refusal error
}

// target takes messages, in order.
type target interface {
	connected
	// put reports, also with an error, how many of the first parcels are done with: confirmed,
	// or given a refusal. After any error but ErrFull, the target is of no more use.
	put(ctx context.Context, parcels []parcel) (done int, err error)
}
