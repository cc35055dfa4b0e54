package bridge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"jmsgate/gateway/dialect"
	"jmsgate/gateway/jmsbody"
	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
)

const (
	transactionID = "batch"
	// rabbitBodySize is about what fits RabbitMQ's default limit on a frame, past which it closes without a word.
	rabbitBodySize = 4<<20 - 64<<10
	// longestRabbitTTL is ten years, in milliseconds.
	longestRabbitTTL = 315_360_000_000
)

var errHangsUp = errors.New("RabbitMQ hangs up on a message of this size; see its stomp.max_frame_size")

// errUncarried marks a refusal that leaves the message at the source, for a bridge over AMQP.
var errUncarried = errors.New("STOMP cannot carry its kind of body; bridge it over amqp://")

type stompTarget struct {
	*stompEnd
	out []byte
}

// put asks for a receipt for each message, since no broker promises that one covers those before
// it. jmsgate needs no transaction, since it stores nothing after a refusal.
func (s *stompTarget) put(ctx context.Context, parcels []parcel) (done int, err error) {
	defer context.AfterFunc(ctx, s.close)()
	together := s.flavour.hasTransactions() && s.flavour != jmsgate && len(parcels) > 1
	if together {
		s.conn.Write(frame.Begin, nil, client.Header{Name: "transaction", Value: transactionID})
	}
	finished, out := make([]bool, len(parcels)), s.out[:0]
	for i := range parcels {
		if p := &parcels[i]; s.carries(&p.draft) {
			out = s.appendSend(out, p, i, together)
		} else {
			p.refusal, finished[i] = errUncarried, true
		}
	}
	if cap(out) <= 2*batchBytes {
		s.out = out
	}
	if done, err = s.exchange(out, finished); together {
		if err == nil {
			receipt := s.conn.NewReceipt()
			s.conn.Write(frame.Commit, nil, client.Header{Name: "transaction", Value: transactionID}, receipt)
			err = s.conn.AwaitReceipt(ctx, receipt, nil)
		}
		if err != nil {
			done = 0
		}
	}
	return done, s.explain(err, parcels[done:])
}

func (s *stompTarget) explain(err error, unconfirmed []parcel) error {
	if _, answered := errors.AsType[*client.Error](err); answered {
		return refusedBy(err)
	}
	hungUp := errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)
	if hungUp && s.flavour == rabbitMQ && slices.ContainsFunc(unconfirmed, func(p parcel) bool { return len(p.draft.Body) > rabbitBodySize }) {
		return refusedError{error: errHangsUp, proof: 4}
	}
	return err
}

// exchange reads while it writes, to hear of an error or of silence while the broker takes nothing.
func (s *stompTarget) exchange(frames []byte, finished []bool) (done int, err error) {
	var writing sync.WaitGroup
	writing.Go(func() { _ = s.conn.FlushRaw(frames) }) // the reader learns why
	defer writing.Wait()
	for done < len(finished) {
		if finished[done] {
			done++
			continue
		}
		f, err := s.conn.Read()
		if err != nil {
			s.close()
			return done, err
		}
		if i, err := strconv.Atoi(string(f.Get("receipt-id"))); err == nil && i >= 0 && i < len(finished) {
			finished[i] = true
		}
	}
	return done, nil
}

func (s *stompTarget) carries(d *semantics.Draft) bool {
	switch d.BodyKind {
	case semantics.StreamBody:
		return false
	case semantics.MapBody:
		return s.flavour == jmsgate || !jmsbody.IsAMQP(d.Body)
	case semantics.ObjectBody:
		return (s.flavour == jmsgate || s.flavour == rabbitMQ) && string(d.ContentType) == "application/x-java-serialized-object"
	default:
		return true
	}
}

func (s *stompTarget) appendSend(out []byte, p *parcel, receipt int, together bool) []byte {
	d := &p.draft
	address, kind := s.address(p.to)
	out = frame.AppendIntHeader(frame.AppendCommand(out, frame.Send), "receipt", int64(receipt))
	add := func(name, value string) {
		if value != "" {
			out = frame.AppendHeader(out, s.peer.Version, name, value)
		}
	}
	add("destination", address)
	add("destination-type", kind)
	if together {
		add("transaction", transactionID)
	}
	if s.flavour == rabbitMQ {
		add("amqp-message-id", string(d.ID))
	} else {
		add(dialect.BridgedID, string(d.ID))
	}
	if s.flavour == rabbitMQ && d.Expiration != 0 {
		add("expiration", fmt.Sprint(min(max(d.Expiration-time.Now().UnixMilli(), 1), longestRabbitTTL)))
	}
	if s.flavour == jmsgate && d.BodyKind == semantics.TextBody {
		add("amq-msg-type", "text")
	}
	s.flavour.adapt(d)
	return s.peer.AppendSend(out, d)
}
