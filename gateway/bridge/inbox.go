package bridge

import (
	"bytes"
	"context"
	"crypto/rand"
	"log/slog"
	"time"

	"golang.org/x/sync/semaphore"

	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

const (
	// farewell is how long a remote gets to take in the last acknowledgements.
	farewell = time.Second
	// largestMessage is read from a remote, whatever the gateway's limit: what is over that becomes a dead letter.
	largestMessage = 256 << 20
)

// feed is a subscription at another broker.
type feed interface {
	connected
	// next waits for a message, and says in flaw why it has none to give. It has a goroutine to itself.
	next(d *semantics.Draft) (t taken, flaw, err error)
	acknowledge(batch []taken) error
	// leave makes next fail once the broker has read all that was written.
	leave()
}

// inbox is the source for a feed. It reads the next batch while the last one crosses.
type inbox struct {
	feed feed
	// wanted is a topic's selector, which not every broker could apply.
	wanted *selector.Selector
	log    *slog.Logger

	arrived chan taken
	room    *semaphore.Weighted
	discard context.CancelFunc
	// failure is set before arrived is closed.
	failure error
}

func startInbox(from feed, wanted *selector.Selector, log *slog.Logger) *inbox {
	in := &inbox{feed: from, wanted: wanted, log: log, arrived: make(chan taken, batchMessages), room: semaphore.NewWeighted(batchBytes)}
	ctx, discard := context.WithCancel(context.Background())
	in.discard = discard
	go func() {
		defer close(in.arrived)
		for d := new(semantics.Draft); in.failure == nil; d.Reset() {
			in.failure = in.admit(ctx, d)
		}
	}()
	return in
}

func (in *inbox) admit(ctx context.Context, d *semantics.Draft) error {
	t, flaw, err := in.feed.next(d)
	if err != nil || ctx.Err() != nil {
		return err
	}
	if d.ID == nil {
		d.ID, d.AmbiguousID = []byte("ID:"+rand.Text()), true
	}
	t.message = d.Message()
	if t.skipped = !in.wanted.Matches(lenient{t.message}); flaw != nil && !t.skipped {
		in.log.Error("a message cannot cross, and stays at the source", "id", string(d.ID), "reason", flaw)
	} else if in.room.Acquire(ctx, weightOf(t)) == nil {
		in.arrived <- t
	}
	return nil
}

// lenient lets a string compare as a number, since AMQP shows a STOMP sender's headers as strings.
type lenient struct{ *semantics.Message }

func (m lenient) Field(name string) selector.Value {
	value := m.Message.Field(name)
	if value.Kind == selector.String {
		return selector.UntypedValue(value.Text)
	}
	return value
}

// isAmbiguous reports whether two messages of a remote may have an id. JMS promises otherwise for those
// that begin with ID:, but these two stand for a client's own id, and for the content of a message with none.
func isAmbiguous(id []byte) bool {
	begins := func(prefix string) bool { return bytes.HasPrefix(id, []byte(prefix)) }
	return !begins("ID:") || begins("ID:AMQP_") && !begins("ID:AMQP_UUID:") || begins("ID:rabbitmq-")
}

func weightOf(t taken) int64 {
	return int64(min(len(t.message.Head())+t.message.BodySize(), batchBytes))
}

func (in *inbox) take(ctx context.Context, batch []taken) ([]taken, error) {
	select {
	case <-ctx.Done():
		return batch, context.Cause(ctx)
	case t, open := <-in.arrived:
		if !open {
			return batch, in.failure
		}
		batch = append(batch, t)
	}
	for range len(in.arrived) {
		batch = append(batch, <-in.arrived)
	}
	var weight int64
	for _, t := range batch {
		weight += weightOf(t)
	}
	in.room.Release(weight)
	return batch, nil
}

func (in *inbox) settle(ctx context.Context, batch []taken) error {
	defer context.AfterFunc(ctx, in.feed.close)()
	return in.feed.acknowledge(batch)
}

func (in *inbox) gateway() string { return in.feed.gateway() }

func (in *inbox) close() {
	defer in.feed.close()
	defer time.AfterFunc(farewell, in.feed.close).Stop()
	in.discard()
	in.feed.leave()
	for open := true; open; {
		_, open = <-in.arrived
	}
}
