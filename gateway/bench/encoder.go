package bench

import (
	"strconv"
	"strings"

	"jmsgate/gateway/stomp/frame"
)

// encoder writes SEND frames, with the headers that never change encoded once.
type encoder struct {
	head     []byte
	shards   [][]byte // a header line for each consumer's selector
	receipts bool
	bodies   *bodies

	transaction int64 // messages in each, or 0
	// RabbitMQ answers a COMMIT before the messages are stored, and a SEND in a
	// transaction after that.
	receiptOnLastSend bool
}

func newEncoder(o Options, server string, version frame.Version, bodies *bodies) *encoder {
	isRabbitMQ := strings.Contains(server, "RabbitMQ")
	head := frame.AppendCommand(nil, frame.Send)
	head = frame.AppendHeader(head, version, "destination", o.Destination)
	head = frame.AppendIntHeader(head, "content-length", int64(o.BodySize))
	for _, header := range o.SendHeaders {
		head = frame.AppendHeader(head, version, header.Name, header.Value)
	}
	// Servers differ on the default, so this is said either way. RabbitMQ's default
	// is false, and it would take the word to mean a private, transient queue.
	if o.Persistent || !isRabbitMQ {
		head = frame.AppendHeader(head, version, "persistent", strconv.FormatBool(o.Persistent))
	}
	e := &encoder{head: head, receipts: o.Receipts > 0, bodies: bodies}
	e.transaction, e.receiptOnLastSend = int64(o.Transaction), isRabbitMQ
	if o.Selectors {
		for consumer := range o.Consumers {
			e.shards = append(e.shards, frame.AppendHeader(nil, version, selectorHeader, shardOf(consumer)))
		}
	}
	return e
}

// append adds a message, with a BEGIN before it or a COMMIT after it if one is due.
func (e *encoder) append(dst []byte, s stamp) []byte {
	if e.transaction == 0 {
		return e.appendSend(dst, s, e.receipts)
	}
	first, last := s.sequence%e.transaction == 0, (s.sequence+1)%e.transaction == 0
	if first {
		dst = frame.AppendBody(e.appendMarks(frame.AppendCommand(dst, frame.Begin), s, false), nil)
	}
	dst = e.appendSend(dst, s, last && e.receiptOnLastSend)
	if last {
		dst = frame.AppendBody(e.appendMarks(frame.AppendCommand(dst, frame.Commit), s, !e.receiptOnLastSend), nil)
	}
	return dst
}

// appendMarks adds the headers that name a frame's transaction and receipt.
func (e *encoder) appendMarks(dst []byte, s stamp, receipt bool) []byte {
	if e.transaction > 0 {
		dst = frame.AppendIntHeader(dst, "transaction", s.sequence/e.transaction)
	}
	if receipt {
		dst = frame.AppendIntHeader(dst, "receipt", s.sequence)
	}
	return dst
}

func (e *encoder) appendSend(dst []byte, s stamp, receipt bool) []byte {
	dst = e.appendMarks(append(dst, e.head...), s, receipt)
	if e.shards != nil {
		dst = append(dst, e.shards[s.sequence%int64(len(e.shards))]...)
	}
	// As frame.AppendBody does, but the body is made in place.
	dst = e.bodies.append(append(dst, '\n'), s)
	return append(dst, 0, '\n')
}
