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
}

func newEncoder(o Options, server string, version frame.Version, bodies *bodies) *encoder {
	head := frame.AppendCommand(nil, frame.Send)
	head = frame.AppendHeader(head, version, "destination", o.Destination)
	head = frame.AppendIntHeader(head, "content-length", int64(o.BodySize))
	for _, header := range o.SendHeaders {
		head = frame.AppendHeader(head, version, header.Name, header.Value)
	}
	// Servers differ on the default, so this is said either way. RabbitMQ's default
	// is false, and it would take the word to mean a private, transient queue.
	if o.Persistent || !strings.Contains(server, "RabbitMQ") {
		head = frame.AppendHeader(head, version, "persistent", strconv.FormatBool(o.Persistent))
	}
	e := &encoder{head: head, receipts: o.Receipts > 0, bodies: bodies}
	if o.Selectors {
		for consumer := range o.Consumers {
			e.shards = append(e.shards, frame.AppendHeader(nil, version, selectorHeader, shardOf(consumer)))
		}
	}
	return e
}

func (e *encoder) append(dst []byte, s stamp) []byte {
	dst = append(dst, e.head...)
	if e.shards != nil {
		dst = append(dst, e.shards[s.sequence%int64(len(e.shards))]...)
	}
	if e.receipts {
		dst = frame.AppendIntHeader(dst, "receipt", s.sequence)
	}
	// As frame.AppendBody does, but the body is made in place.
	dst = e.bodies.append(append(dst, '\n'), s)
	return append(dst, 0, '\n')
}
