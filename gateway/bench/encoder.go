package bench

import (
	"strconv"
	"strings"

	"jmsgate/gateway/stomp/frame"
)

// encoder writes SEND frames, with the headers that never change encoded once.
type encoder struct {
	head     []byte
	shards   [][]byte // a header line for each selector, group or topic
	receipts bool
	bodies   *bodies

	transaction int64 // messages in each, or 0
	// RabbitMQ answers a COMMIT before the messages are stored, and a SEND in a
	// transaction after that.
	receiptOnLastSend bool
}

// peer is what an encoder must know of its connection.
type peer interface {
	Server() string
	Version() frame.Version
}

func newEncoder(o Options, producer int, conn peer, bodies *bodies) *encoder {
	head, version := frame.AppendCommand(nil, frame.Send), conn.Version()
	if o.Patterns == 0 {
		head = frame.AppendHeader(head, version, "destination", o.Destination)
	}
	head = frame.AppendIntHeader(head, "content-length", int64(o.BodySize))
	for _, header := range o.SendHeaders {
		head = frame.AppendHeader(head, version, header.Name, header.Value)
	}
	e := &encoder{head: appendPersistent(head, conn.Server(), o.Persistent), receipts: o.Receipts > 0, bodies: bodies}
	e.transaction, e.receiptOnLastSend = int64(o.Transaction), isRabbitMQ(conn.Server())
	if o.Selectors {
		for consumer := range o.Consumers {
			e.shards = append(e.shards, frame.AppendHeader(nil, version, selectorHeader, shardOf(consumer)))
		}
	}
	for key := range o.keys() {
		e.shards = append(e.shards, o.appendKey(nil, version, producer, key))
	}
	return e
}

func isRabbitMQ(server string) bool { return strings.HasPrefix(server, "RabbitMQ") }

// appendPersistent says it either way, since servers differ on the default. RabbitMQ's
// default is false, and it would take the word to mean a private, transient queue.
func appendPersistent(dst []byte, server string, persistent bool) []byte {
	if !persistent && isRabbitMQ(server) {
		return dst
	}
	return frame.AppendHeader(dst, frame.V10, "persistent", strconv.FormatBool(persistent))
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
