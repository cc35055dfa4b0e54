package stomp

import (
	"bytes"
	"strconv"

	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
)

// An ack token is the consumer's serial and the delivery's tag. It has no colon or
// backslash, which some clients garble.
const ackTokenSeparator = '-'

func appendAckToken(dst []byte, event *semantics.Event) []byte {
	dst = strconv.AppendUint(dst, event.Consumer.Serial(), 10)
	return strconv.AppendUint(append(dst, ackTokenSeparator), event.Tag, 10)
}

func parseAckToken(token []byte) (serial, tag uint64, ok bool) {
	at := bytes.IndexByte(token, ackTokenSeparator)
	if at < 0 || token[0] > '9' {
		return 0, 0, false
	}
	serial, serialErr := strconv.ParseUint(string(token[:at]), 10, 64)
	tag, tagErr := strconv.ParseUint(string(token[at+1:]), 10, 64)
	return serial, tag, serialErr == nil && tagErr == nil
}

// answer handles ACK and NACK. One for an unknown message is ignored, since an
// ERROR would close the connection over what is usually a harmless repeat.
func (c *connection) answer(f *frame.Frame) error {
	outcome := semantics.Accepted
	if f.Command == frame.Nack {
		requeue, err := headerOf(f, "requeue").Flag(true)
		if err != nil {
			return err
		}
		if outcome = semantics.Failed; !requeue {
			outcome = semantics.Rejected
		}
	}
	tx, err := c.transaction(f.Get("transaction"))
	if err != nil {
		return err
	}
	consumer, tag, err := c.findDelivery(f)
	if consumer == nil {
		return err
	}
	return c.session.Answer(consumer, tag, outcome, tx)
}

// findDelivery takes a token or a message id from either header, on any version,
// because clients mix them up.
func (c *connection) findDelivery(f *frame.Frame) (*semantics.Consumer, uint64, error) {
	id := f.Get("id")
	if serial, tag, ok := parseAckToken(id); ok && c.version == frame.V12 {
		return c.session.Consumer(serial), tag, nil
	}
	if messageID := f.Get("message-id"); messageID != nil {
		id = messageID
	}
	switch {
	case id == nil && c.version == frame.V12:
		return nil, 0, missingHeader(f, "id")
	case id == nil:
		return nil, 0, missingHeader(f, "message-id")
	}
	subscriptionID := f.Get("subscription")
	if sub := c.subscriptions[string(subscriptionID)]; sub != nil {
		if tag, found := sub.consumer.Find(id); found {
			return sub.consumer, tag, nil
		}
	}
	for consumer := range c.session.Consumers() {
		if len(subscriptionID) > 0 && consumer.Label.(*subscription).id != string(subscriptionID) {
			continue
		}
		if tag, found := consumer.Find(id); found {
			return consumer, tag, nil
		}
	}
	return nil, 0, nil
}
