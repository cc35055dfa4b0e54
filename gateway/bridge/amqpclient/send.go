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
	Outcome  error
	declared codec.Value
}

// Send sends messages as fast as credit allows, and returns once each has an outcome or the connection has failed.
func (c *Conn) Send(batch []Outgoing) error { return c.send(batch, nil) }

func (c *Conn) send(batch []Outgoing, state codec.Value) error {
	for i := range batch {
		batch[i].Outcome = ErrUnsettled
	}
	s := sending{Conn: c, batch: batch, state: state, firstID: c.nextDelivery}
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
	state   codec.Value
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
		size := min(len(rest), max(s.frameSize-codec.TransferRoom-len(s.state), 1))
		out = s.appendTransfer(out, m.Link, rest[:size], size < len(rest))
		s.nextOutgoing++
		if s.offset += size; size == len(rest) {
			s.sent, s.offset = s.sent+1, 0
		}
	}
	if len(out) > 0 {
		s.writer.post(out)
	}
}

// appendTransfer has the delivery's id for its tag.
func (s *sending) appendTransfer(out []byte, l *Link, payload []byte, more bool) []byte {
	id := s.firstID + uint32(s.sent)
	out, start := codec.BeginFrameOn(out, 0)
	out = codec.AppendComposite(out, codec.TransferFrame, codec.NewUint(l.handle), codec.NewUint(id), codec.NewBinary(codec.NewUint(id)),
		codec.NewUint(0), codec.NewBool(false), codec.NewBool(more), nil, s.state)
	return codec.SealFrame(append(out, payload...), start, 0)
}

func (s *sending) settle(fields codec.Value) error {
	d, err := codec.ParseDisposition(fields)
	if kind, _ := d.State.Described(); err != nil || !d.Receiver || kind == codec.Received {
		return err
	}
	declared, outcome := outcomeOf(d.State)
	for i := max(int(int32(d.First-s.firstID)), 0); i <= int(int32(d.Last-s.firstID)) && i < s.sent; i++ {
		if m := &s.batch[i]; errors.Is(m.Outcome, ErrUnsettled) {
			m.Outcome, m.declared = outcome, declared
			s.settled++
		}
	}
	return nil
}
