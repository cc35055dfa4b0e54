package amqpclient

import (
	"bytes"
	"errors"
	"io"
	"net"
	"slices"
	"testing"
	"time"

	"jmsgate/gateway/amqp/codec"
)

// script is a server that says the same whatever it hears.
type script struct {
	net.Conn
	says io.Reader
}

func (s script) Read(into []byte) (int, error) { return s.says.Read(into) }
func (script) Write(data []byte) (int, error)  { return len(data), nil }
func (script) SetReadDeadline(time.Time) error { return nil }
func (script) Close() error                    { return nil }

func frameOf(kind codec.Descriptor, fields ...codec.Value) []byte {
	return codec.AppendFrame(nil, 0, kind, fields...)
}

func FuzzServer(f *testing.F) {
	zero, many := codec.NewUint(0), codec.NewUint(100)
	source, target := codec.Terminus{Kind: codec.Source}, codec.Terminus{Kind: codec.Target}
	greeting := slices.Concat(
		[]byte(codec.SASLHeader), frameOf(codec.SASLMechanisms), frameOf(codec.SASLOutcome, codec.NewFixed(codec.Ubyte, 0)),
		[]byte(codec.AMQPHeader), frameOf(codec.OpenFrame, codec.NewString("c")), frameOf(codec.BeginFrame, nil, zero, many),
		frameOf(codec.AttachFrame, codec.NewString("l"), zero, nil, nil, nil, source.Value(), target.Value()),
	)
	f.Add(append((&codec.Transfer{}).Append(greeting, 0, 4), "body"...), true)
	flow := codec.Flow{IncomingWindow: 100, HasLink: true, LinkCredit: 1}
	f.Add((&codec.Disposition{Receiver: true, State: accepted}).Append(flow.Append(slices.Clone(greeting), 0), 0), false)
	f.Fuzz(func(t *testing.T, said []byte, receives bool) {
		c, err := Connect(t.Context(), script{says: bytes.NewReader(said)}, Options{})
		if err != nil {
			return
		}
		defer c.Close()
		link, err := c.Attach("l", map[bool]codec.Terminus{true: source, false: target}[receives])
		for receives && err == nil {
			var d Delivery
			if d, err = c.Receive(link, 8); len(d.Payload) > 8 {
				t.Fatalf("%d bytes are over the limit", len(d.Payload))
			}
		}
		if batch := []Outgoing{{Link: link, Payload: []byte("x")}}; err == nil && c.Send(batch) == nil && errors.Is(batch[0].Outcome, ErrUnsettled) {
			t.Error("Send returned without an outcome")
		}
	})
}
