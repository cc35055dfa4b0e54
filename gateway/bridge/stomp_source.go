package bridge

import (
	"bytes"
	"context"
	"errors"
	"strconv"
	"time"

	"jmsgate/gateway/amqp/message"
	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
)

// remotePrefetch is Classic's largest. Messages that stay at the source use it up.
const remotePrefetch = 32767

var errNoBody = errors.New("it came without a body, as a map, object or stream message does over STOMP; bridge it over amqp://")

type stompFeed struct {
	*stompEnd
	parser message.Parser
	// early came before the subscription's receipt.
	early []*frame.Frame
}

func (s *stompFeed) subscribe(ctx context.Context, name, selector string) error {
	address, kind := s.address(s.Destination)
	receipt := s.conn.NewReceipt()
	headers := []client.Header{receipt}
	add := func(name, value string) { headers = append(headers, client.Header{Name: name, Value: value}) }
	add("ack", "client-individual")
	switch s.flavour {
	case artemis:
		add("consumer-window-size", strconv.Itoa(largestMessage))
	case jmsgate, rabbitMQ:
		add("prefetch-count", strconv.Itoa(remotePrefetch))
	default:
		add("activemq.prefetchSize", strconv.Itoa(remotePrefetch))
	}
	if kind != "" {
		add("subscription-type", kind)
	}
	isQueue := s.Destination.Kind == semantics.Queue
	if selector != "" && isQueue && s.flavour == artemis { // the prefix has it read a STOMP header as a number, as the others do
		add("selector", "convert_string_expressions:"+selector)
	} else if selector != "" {
		add("selector", selector)
	}
	switch {
	case isQueue:
	case s.flavour == artemis:
		add("durable-subscription-name", name)
	case s.flavour == rabbitMQ:
		add("durable", "true")
		add("auto-delete", "false")
		add("x-queue-name", name)
	default:
		add("activemq.subscriptionName", name)
	}
	s.conn.Subscribe(name, address, headers...)
	return s.conn.AwaitReceipt(ctx, receipt, func(f *frame.Frame) error {
		s.early = append(s.early, f.Clone())
		return nil
	})
}

func (s *stompFeed) read() (f *frame.Frame, err error) {
	if len(s.early) == 0 {
		return s.conn.Read()
	}
	f, s.early[0], s.early = s.early[0], nil, s.early[1:]
	return f, nil
}

func (s *stompFeed) next(d *semantics.Draft) (t taken, flaw, err error) {
	f, err := s.read()
	if err != nil {
		return t, nil, err
	}
	if f.Command != frame.Message {
		return t, nil, errors.New("the server has ended the subscription")
	}
	t.ack = s.conn.AppendAck(nil, f)
	origin := originOf(s.End, f.Get("destination"))
	d.DestinationKind, d.DestinationName = origin.Kind, []byte(origin.Name)
	if s.flavour == classic && string(f.Get("JMS_AMQP_NATIVE")) == "true" { // the body is a whole AMQP message
		flaw = readAMQP(&s.parser, d, f.Body, s.End)
	} else if flaw = s.peer.ReadMessage(d, f, time.Now().UnixMilli()); flaw == nil {
		flaw = s.checkBody(d, f)
	}
	if d.ID == nil {
		s.identify(d, f)
	}
	return t, flaw, nil
}

// identify finds an id that is the same in each delivery.
func (s *stompFeed) identify(d *semantics.Draft, f *frame.Frame) {
	switch id := f.Get("message-id"); s.flavour {
	case rabbitMQ:
		d.ID, d.AmbiguousID = f.Get("amqp-message-id"), true
		d.DropProperty("amqp-message-id")
	case artemis: // the consumer's number comes first, and a new journal counts from the start
		d.ID, d.AmbiguousID = id[bytes.IndexByte(id, ',')+1:], d.Timestamp == 0
	default:
		d.ID, d.AmbiguousID = id, s.flavour == unknown || isAmbiguous(id)
	}
}

// checkBody knows that Classic sends a map, object or stream message as it does an empty text. Artemis
// reads its bytes as if they were a text, which then is empty or begins with a control character.
func (s *stompFeed) checkBody(d *semantics.Draft, f *frame.Frame) error {
	switch {
	case s.flavour == jmsgate || s.flavour == rabbitMQ:
		return nil
	case s.flavour == artemis:
		return checkArtemisBody(d, f)
	case len(f.Body) == 0 && f.Get("content-length") == nil:
		return errNoBody
	}
	return nil
}

func checkArtemisBody(d *semantics.Draft, f *frame.Frame) error {
	// The length of bytes is among the headers, and that of a text is added after them all.
	last := f.Headers[len(f.Headers)-1]
	if f.Get("content-length") != nil && string(last.Name) != "content-length" {
		return nil
	}
	if d.BodyKind == semantics.BytesBody {
		d.BodyKind = semantics.TextBody
	}
	switch string(f.Get("JMS_AMQP_MA_x-opt-jms-msg-type")) {
	case "0", "3", "5": // no body, bytes, text
		return nil
	case "":
		if sentOverSTOMP := f.Get("destination-type") != nil; sentOverSTOMP || len(f.Body) > 0 && (f.Body[0] >= ' ' || bytes.ContainsAny(f.Body[:1], "\t\r\n")) {
			return nil
		}
	}
	return errNoBody
}

func (s *stompFeed) acknowledge(batch []taken) error {
	for i := range batch {
		if !batch[i].kept {
			s.conn.WriteRaw(batch[i].ack)
		}
	}
	return s.conn.Flush()
}

func (s *stompFeed) leave() {
	s.conn.Write(frame.Disconnect, nil, s.conn.NewReceipt())
	_ = s.conn.Flush() // if it fails, so does the reader
}
