package bench

import (
	"jmsgate/gateway/stomp/frame"
)

// encoder writes SEND frames, with the headers that never change encoded once.
type encoder struct {
	head     []byte
	shards   [][]byte // a header line for each selector, priority, group or destination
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
	head, version, server := frame.AppendCommand(nil, frame.Send), conn.Version(), brand(conn.Server())
	if o.subjects() == 0 {
		head = frame.AppendHeader(head, version, "destination", o.Destination)
	}
	head = frame.AppendIntHeader(head, "content-length", int64(o.BodySize))
	for _, header := range o.SendHeaders {
		head = frame.AppendHeader(head, version, header.Name, header.Value)
	}
	if o.Delay > 0 {
		head = frame.AppendIntHeader(head, server.delayHeader(), o.Delay.Milliseconds())
	}
	e := &encoder{head: server.appendPersistent(appendProperties(head, o.Properties), o.Persistent), receipts: o.Receipts > 0, bodies: bodies}
	e.transaction, e.receiptOnLastSend = int64(o.Transaction), server.isRabbitMQ()
	if o.Selectors {
		for consumer := range o.Consumers {
			e.shards = append(e.shards, frame.AppendHeader(nil, version, selectorHeader, o.shardOf(consumer)))
		}
	}
	if o.Priorities {
		for priority := range int64(priorities) {
			e.shards = append(e.shards, frame.AppendIntHeader(nil, "priority", priority))
		}
	}
	for key := range o.keys() {
		e.shards = append(e.shards, o.appendKey(nil, version, producer, key))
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
