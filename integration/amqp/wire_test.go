package amqp_test

import (
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Azure/go-amqp"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/integration/internal/rig"
)

var (
	yes, no  = codec.NewBool(true), codec.NewBool(false)
	number   = codec.NewUint
	accepted = codec.NewComposite(codec.Accepted)
	released = codec.NewComposite(codec.Released)
	asQpid   = codec.NewMap(codec.NewSymbol("product"), codec.NewString("QpidJMS"))
)

const wideWindow = 1 << 30

// wire is a client that is driven frame by frame, on channel 0 unless it is told otherwise.
type wire struct {
	t       testing.TB
	socket  net.Conn
	reader  *codec.Reader
	channel uint16
	// sent counts deliveries, and received transfer frames.
	sent, received uint32
}

func onSocket(t testing.TB, socket net.Conn) *wire {
	t.Cleanup(func() { socket.Close() })
	check(t, socket.SetDeadline(time.Now().Add(time.Minute)))
	return &wire{t: t, socket: socket, reader: codec.NewReader(socket, 1<<20)}
}

// open returns the gateway's open. With no fields, it gives only a container id.
func (w *wire) open(fields ...codec.Value) []codec.Value {
	w.t.Helper()
	if fields == nil {
		fields = []codec.Value{codec.NewString("raw")}
	}
	w.write(codec.AppendFrame([]byte(codec.AMQPHeader), 0, codec.OpenFrame, fields...))
	header, err := w.reader.Header()
	check(w.t, err)
	expect(w.t, header, codec.AMQPHeader)
	return w.await(codec.OpenFrame)
}

func (w *wire) begin(window uint32) *wire {
	w.t.Helper()
	w.say(codec.BeginFrame, nil, number(0), number(window), number(wideWindow))
	w.await(codec.BeginFrame)
	return w
}

func dial(t testing.TB, g *rig.Gateway, open ...codec.Value) *wire {
	t.Helper()
	w := onSocket(t, g.Socket())
	w.open(open...)
	return w.begin(wideWindow)
}

func dialAsQpid(t testing.TB, g *rig.Gateway) *wire {
	return dial(t, g, codec.NewString("ID:qpid"), nil, nil, nil, nil, nil, nil, nil, nil, asQpid)
}

func (w *wire) write(bytes []byte) {
	w.t.Helper()
	_, err := w.socket.Write(bytes)
	check(w.t, err)
}

func (w *wire) say(kind codec.Descriptor, fields ...codec.Value) {
	w.t.Helper()
	w.write(codec.AppendFrame(nil, w.channel, kind, fields...))
}

func (w *wire) frame() codec.Frame {
	w.t.Helper()
	var f codec.Frame
	check(w.t, w.reader.Await(&f))
	check(w.t, f.Fields.Check())
	if f.Kind == codec.TransferFrame {
		w.received++
	}
	f.Fields, f.Payload = slices.Clone(f.Fields), slices.Clone(f.Payload)
	return f
}

// fieldsOf pads a list with nulls.
func fieldsOf(list codec.Value) []codec.Value {
	return append(slices.Collect(list.Elements()), make([]codec.Value, 14)...)
}

// await returns the fields of the next frame, which must be of that kind.
func (w *wire) await(kind codec.Descriptor) []codec.Value {
	w.t.Helper()
	f := w.frame()
	if f.Kind != kind {
		w.t.Fatalf("got the frame %#x %q, want %#x", f.Kind, f.Fields, kind)
	}
	return fieldsOf(f.Fields)
}

func (w *wire) expectError(v codec.Value, condition amqp.ErrCond, word string) {
	w.t.Helper()
	_, list := v.Described()
	if fields := fieldsOf(list); !fields[0].Is(string(condition)) || !strings.Contains(string(fields[1]), word) {
		w.t.Fatalf("got %q, want %s with %q", v, condition, word)
	}
}

func (w *wire) expectClose(condition amqp.ErrCond, word string) {
	w.t.Helper()
	w.expectError(w.await(codec.CloseFrame)[0], condition, word)
	if err := w.reader.Await(new(codec.Frame)); !errors.Is(err, io.EOF) {
		w.t.Fatalf("after close came %v", err)
	}
}

func terminus(kind codec.Descriptor, address string) codec.Value {
	return codec.NewComposite(kind, codec.NewString(address))
}

func (w *wire) attachSender(handle uint32, target codec.Value) {
	w.t.Helper()
	w.say(codec.AttachFrame, codec.NewString("out"), number(handle), no, nil, nil, nil, target, nil, nil, number(0))
	w.await(codec.AttachFrame)
	w.await(codec.FlowFrame)
}

func (w *wire) produce(handle uint32, address string) {
	w.t.Helper()
	w.attachSender(handle, terminus(codec.Target, address))
}

// attachReceiver returns the gateway's source.
func (w *wire) attachReceiver(handle uint32, name string, source codec.Value) codec.Value {
	w.t.Helper()
	w.say(codec.AttachFrame, codec.NewString(name), number(handle), yes, nil, nil, source)
	return w.await(codec.AttachFrame)[5]
}

func (w *wire) consume(handle uint32, address string) {
	w.t.Helper()
	w.attachReceiver(handle, "in", terminus(codec.Source, address))
}

// detach returns the gateway's error.
func (w *wire) detach(handle uint32, closed codec.Value) codec.Value {
	w.t.Helper()
	w.say(codec.DetachFrame, number(handle), closed)
	answer := w.await(codec.DetachFrame)
	expect(w.t, answer[1], closed)
	return answer[2]
}

func (w *wire) flow(flow codec.Flow) {
	w.t.Helper()
	if flow.NextIncomingID = w.received; flow.IncomingWindow == 0 {
		flow.IncomingWindow = wideWindow
	}
	w.write(flow.Append(nil, w.channel))
}

func (w *wire) credit(handle, seen, credit uint32) {
	w.t.Helper()
	w.flow(codec.Flow{HasLink: true, Handle: handle, DeliveryCount: seen, LinkCredit: credit})
}

// drain returns what came before the end of the drain, which must use up the credit.
func (w *wire) drain(handle, seen, credit uint32) (deliveries []delivery) {
	w.t.Helper()
	w.flow(codec.Flow{HasLink: true, Handle: handle, DeliveryCount: seen, LinkCredit: credit, Drain: true})
	for f := w.frame(); ; f = w.frame() {
		if f.Kind != codec.FlowFrame {
			deliveries = append(deliveries, w.finishDelivery(f))
			continue
		}
		flow, err := codec.ParseFlow(f.Fields)
		check(w.t, err)
		expect(w.t, []any{flow.DeliveryCount, flow.LinkCredit, flow.Drain}, []any{seen + credit, uint32(0), true})
		return deliveries
	}
}

// transferFrame is a frame of the next delivery. The last has no more.
func (w *wire) transferFrame(handle uint32, payload []byte, state codec.Value, more bool) []byte {
	frame := codec.AppendFrame(nil, w.channel, codec.TransferFrame,
		number(handle), number(w.sent), codec.NewBinary([]byte{1}), number(0), no, codec.NewBool(more), nil, state)
	if !more {
		w.sent++
	}
	return append(codec.SealFrame(frame, 0, len(payload)), payload...)
}

func (w *wire) post(handle uint32, payload []byte, state codec.Value, more bool) {
	w.t.Helper()
	w.write(w.transferFrame(handle, payload, state, more))
}

// transfer returns the gateway's answer.
func (w *wire) transfer(handle uint32, payload []byte, state codec.Value) codec.Value {
	w.t.Helper()
	w.post(handle, payload, state, false)
	answer := w.await(codec.DispositionFrame)
	expect(w.t, []codec.Value{answer[1], answer[3]}, []codec.Value{number(w.sent - 1), yes})
	return answer[4]
}

func textPayload(body string) []byte {
	return codec.NewDescribed(codec.AMQPValue, codec.NewString(body))
}

func (w *wire) send(handle uint32, bodies ...string) {
	w.t.Helper()
	for _, body := range bodies {
		expect(w.t, w.transfer(handle, textPayload(body), nil), accepted)
	}
}

type delivery struct {
	id      uint32
	payload []byte
}

func (w *wire) receive() delivery {
	w.t.Helper()
	return w.finishDelivery(w.frame())
}

func (w *wire) finishDelivery(f codec.Frame) (d delivery) {
	w.t.Helper()
	for ; ; f = w.frame() {
		expect(w.t, f.Kind, codec.TransferFrame)
		transfer, err := codec.ParseTransfer(f.Fields)
		check(w.t, err)
		if d.id, d.payload = transfer.DeliveryID, append(d.payload, f.Payload...); !transfer.More {
			return d
		}
	}
}

func (w *wire) settle(first, last uint32, state codec.Value) {
	w.t.Helper()
	w.write((&codec.Disposition{Receiver: true, First: first, Last: last, Settled: true, State: state}).Append(nil, w.channel))
}

// labels gives each delivery's text, and a + for each earlier delivery that counts.
func labels(deliveries ...delivery) string {
	var all []string
	for _, d := range deliveries {
		var m amqp.Message
		if err := m.UnmarshalBinary(d.payload); err != nil {
			return err.Error()
		}
		all = append(all, m.Value.(string)+strings.Repeat("+", int(m.Header.DeliveryCount)))
	}
	return strings.Join(all, " ")
}
