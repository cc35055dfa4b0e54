package amqpclient

import (
	"errors"

	"jmsgate/gateway/amqp/codec"
)

// Outcomes other than acceptance and an *Error.
var (
	ErrReleased  = errors.New("the server gave the message back")
	ErrUnsettled = errors.New("the server has not answered")
)

// Outgoing is a message, and what became of it.
type Outgoing struct {
	Link    *Link
	Payload []byte
	// Outcome is nil once the peer has accepted it.
	Outcome error
}

// Send sends messages as fast as credit allows, and returns once each has an outcome or the connection has failed.
func (c *Conn) Send(batch []Outgoing) error {
	for i := range batch {
		batch[i].Outcome = ErrUnsettled
	}
	s := sending{Conn: c, batch: batch, firstID: c.nextDelivery}
	c.nextDelivery += uint32(len(batch))
	for f := new(codec.Frame); s.settled < len(batch); {
		s.transfer()
		if err := c.read(f); err != nil {
			return err
		}
		if f.Kind == codec.DispositionFrame {
			if err := s.settle(f.Fields); err != nil {
				return err
			}
		}
	}
	return nil
}

type sending struct {
	*Conn
	batch   []Outgoing
	firstID uint32
	// sent messages are out, and offset bytes of the next.
	sent, offset, settled int
}

func (s *sending) transfer() {
	var out []byte
	for s.sent < len(s.batch) && before(s.nextOutgoing, s.peerWindowEnd) {
		m := &s.batch[s.sent]
		if s.offset == 0 {
			if !before(m.Link.count, m.Link.creditEnd) {
				break
			}
			m.Link.count++
		}
		rest := m.Payload[s.offset:]
		size := min(len(rest), s.frameSize-codec.TransferRoom)
		t := codec.Transfer{Handle: m.Link.handle, DeliveryID: s.firstID + uint32(s.sent), More: size < len(rest)}
		out = append(t.Append(out, 0, size), rest[:size]...)
		s.nextOutgoing++
		if s.offset += size; !t.More {
			s.sent, s.offset = s.sent+1, 0
		}
	}
	if len(out) > 0 {
		s.writer.post(out)
	}
}

func (s *sending) settle(fields codec.Value) error {
	d, err := codec.ParseDisposition(fields)
	var outcome error
	switch kind, state := d.State.Described(); {
	case err != nil || !d.Receiver || kind == codec.Received:
		return err
	case kind == codec.Rejected:
		details := state.List()
		outcome = errorIn(details.Next(), "it rejected the message")
	case kind == codec.Released:
		outcome = ErrReleased
	case kind != codec.Accepted:
		outcome = errorIn(nil, "it did not accept the message")
	}
	for i := max(int(int32(d.First-s.firstID)), 0); i <= int(int32(d.Last-s.firstID)) && i < s.sent; i++ {
		if m := &s.batch[i]; errors.Is(m.Outcome, ErrUnsettled) {
			m.Outcome = outcome
			s.settled++
		}
	}
	return nil
}
