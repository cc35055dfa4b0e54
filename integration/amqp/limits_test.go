package amqp_test

import (
	"errors"
	"io"
	"net"
	"slices"
	"testing"

	"github.com/Azure/go-amqp"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/integration/internal/rig"
)

func frame(kind codec.Descriptor, fields ...codec.Value) []byte {
	return codec.AppendFrame(nil, 0, kind, fields...)
}

func deeplyNested() codec.Value {
	v := yes
	for range 1000 {
		v = codec.NewMap(no, v)
	}
	return v
}

func TestABadFrameClosesOnlyItsConnection(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		bystander := filled(dial(t, g), g)
		for _, c := range []struct {
			input     []byte
			condition amqp.ErrCond
			word      string
		}{
			{[]byte("\xff\xff\xff\xff\x02\x00\x00\x00"), amqp.ErrCondFramingError, "4294967295"},
			{[]byte("\x00\x00\x00\x10\x02\x00\x00\x00\x00\x53\x12\xd0\xff\xff\xff\xff"), amqp.ErrCondDecodeError, "claims"},
			{frame(codec.AttachFrame, codec.NewString("l"), number(5), yes, nil, nil, deeplyNested()), amqp.ErrCondDecodeError, "nested"},
			{frame(codec.AttachFrame, codec.NewString("l")), amqp.ErrCondDecodeError, "handle"},
			{frame(codec.AttachFrame, codec.NewString("l"), number(0)), amqp.ErrCondHandleInUse, "0"},
			{frame(codec.TransferFrame, number(5)), amqp.ErrCondUnattachedHandle, "5"},
			{frame(codec.TransferFrame, number(1)), amqp.ErrCondIllegalState, "receives"},
			{frame(codec.TransferFrame, number(0)), amqp.ErrCondDecodeError, "delivery-id"},
			{frame(codec.BeginFrame, nil, number(0), number(1)), amqp.ErrCondIllegalState, "already"},
			{frame(codec.OpenFrame), amqp.ErrCondIllegalState, "0x10"},
			{codec.AppendFrame(nil, 3, codec.EndFrame), amqp.ErrCondIllegalState, "channel 3"},
		} {
			w := filled(dial(t, g), g)
			w.write(c.input)
			w.expectClose(c.condition, c.word)
		}
		bystander.send(0, "a")
		expect(t, labels(bystander.drain(1, 0, 1)...), "a")
	})
}

func TestABadMessageIsRejectedAlone(t *testing.T) {
	onEmbedded(t, "limits: {max_message_size: 1MiB}", func(t *testing.T, g *rig.Gateway) {
		w := filled(dial(t, g), g)
		for word, payload := range map[string][]byte{
			"claims":       []byte("\x00\x53\x75\xb0\xff\xff\xff\xff"),
			"elements":     []byte("\x00\x53\x77\xf0\x00\x00\x00\x05\xff\xff\xff\xff\x40"),
			"nested":       codec.NewDescribed(codec.AMQPValue, deeplyNested()),
			"UTF-8":        textPayload("\xff"),
			"out of place": slices.Concat(textPayload("a"), textPayload("b")),
		} {
			w.expectRejected(w.transfer(0, payload, nil), amqp.ErrCondDecodeError, word)
		}
		for range 40 {
			w.post(0, make([]byte, 100<<10), nil, true)
		}
		w.expectRejected(w.transfer(0, nil, nil), amqp.ErrCondMessageSizeExceeded, "1048576")
		w.send(0, "fine")
		expect(t, labels(w.drain(1, 0, 5)...), "fine")
	})
}

func TestUnfinishedMessagesAreBoundedTogether(t *testing.T) {
	onEmbedded(t, "limits: {max_message_size: 1MiB}", func(t *testing.T, g *rig.Gateway) {
		w := dial(t, g)
		for handle := range uint32(3) {
			w.produce(handle, g.Name("q"))
			for w.sent = handle; w.received < 15*(handle+1); w.received++ {
				w.post(handle, make([]byte, 100<<10), nil, true)
			}
		}
		w.expectRejected(w.transfer(2, nil, nil), amqp.ErrCondResourceLimitExceeded, "unfinished")
	})
}

// FuzzConnection sends anything on a session that has a producer, a consumer and a coordinator.
func FuzzConnection(f *testing.F) {
	g := rig.Start(f, listeners+"auto_create: false\ndeclare: [/topic/@.t]", rig.Embedded)
	transfer := new(wire).transferFrame
	first := codec.NewBinary([]byte{7: 1})
	dynamic := codec.Terminus{Kind: codec.Source, Dynamic: true}
	f.Add(slices.Concat(
		(&codec.Flow{IncomingWindow: 1, HasLink: true, Handle: 1, LinkCredit: 2, Drain: true}).Append(nil, 0),
		transfer(coordinator, control(codec.Declare), nil, false), transfer(0, textPayload("a"), in(first, nil), false),
		frame(codec.DispositionFrame, yes, number(0), number(5), no, in(first, accepted)),
		transfer(coordinator, control(codec.Discharge, first), nil, false), frame(codec.DetachFrame, number(1), yes)))
	f.Add(slices.Concat(frame(codec.AttachFrame, codec.NewString("l"), number(2), yes, nil, nil, dynamic.Value()), frame(codec.EndFrame), frame(codec.CloseFrame)))
	probe := g.Socket()
	probe.Close()
	f.Fuzz(func(t *testing.T, input []byte) {
		socket, err := net.Dial("tcp", probe.RemoteAddr().String())
		check(t, err)
		w := onSocket(t, socket)
		w.open()
		w.begin(wideWindow).coordinating()
		w.produce(0, g.Topic("t"))
		w.consume(1, g.Topic("t"))
		w.write(input)
		check(t, socket.(*net.TCPConn).CloseWrite())
		var answer codec.Frame
		for err := w.reader.Await(&answer); !errors.Is(err, io.EOF); err = w.reader.Await(&answer) {
			check(t, err)
			check(t, answer.Fields.Check())
		}
	})
}
