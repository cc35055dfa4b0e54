package rabbitmq

import (
	"bytes"
	"math"
	"reflect"
	"strconv"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/adapters/adaptertest"
	"jmsgate/adapters/internal/envelope"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
	"jmsgate/semantics/sized"
)

var anyQueue = destination(semantics.Queue, "origin")

func offline() *Backend { return &Backend{options: Options{}.withDefaults(), frameSize: maxFrameSize} }

func delivered(p amqp.Publishing) *amqp.Delivery {
	return &amqp.Delivery{
		Headers: p.Headers, Body: p.Body, MessageId: p.MessageId, CorrelationId: p.CorrelationId, ReplyTo: p.ReplyTo, Type: p.Type,
		ContentType: p.ContentType, Priority: p.Priority, DeliveryMode: p.DeliveryMode, Timestamp: p.Timestamp, Expiration: p.Expiration,
	}
}

func decoded(d *amqp.Delivery) *semantics.Message {
	return decodePublic(d, anyQueue, new(semantics.Draft))
}

func TestNativeHeadersBecomeTypedProperties(t *testing.T) {
	for _, c := range []struct {
		field any
		want  selector.Value
	}{
		{"12", selector.UntypedValue([]byte("12"))},
		{[]byte{0xff}, selector.UntypedValue([]byte("/w=="))},
		{true, selector.BoolValue(true)},
		{uint8(200), selector.ShortValue(200)},
		{uint32(math.MaxUint32), selector.LongValue(math.MaxUint32)},
		{float32(1.5), selector.FloatValue(1.5)},
		{amqp.Decimal{Scale: 2, Value: 150}, selector.DoubleValue(1.5)},
		{time.Unix(3, 0), selector.LongValue(3000)},
		{[]any{int32(1), amqp.Table{"a": "b"}}, selector.StringValue([]byte(`[1,{"a":"b"}]`))},
	} {
		if got := decoded(&amqp.Delivery{Headers: amqp.Table{"p": c.field}}).Field("p"); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%v gives %+v, want %+v", c.field, got, c.want)
		}
	}
}

func TestANativeMessageIsTheSameOnEachDelivery(t *testing.T) {
	d := &amqp.Delivery{Headers: amqp.Table{"a": "1", "b": "2", "CC": []any{"x"}}, Body: []byte("body"), UserId: "u", Priority: 7, ReplyTo: "r"}
	var draft semantics.Draft
	first := decodePublic(d, anyQueue, &draft)
	if !draft.AmbiguousID || !first.Persistent() || string(draft.ReplyTo) != "/queue/r" {
		t.Errorf("got %+v", draft)
	}
	d.Headers[deliveryCountHeader] = int64(1)
	renewed := delivered(wrapHeld(d, &entry{order: 5}))
	if tag, err := unwrapHeld(renewed); err != nil || tag.order != 5 {
		t.Fatalf("got %+v and %v", tag, err)
	}
	for _, again := range []*amqp.Delivery{d, renewed} {
		if got := decoded(again); !bytes.Equal(got.Head(), first.Head()) {
			t.Errorf("got the head %q, want %q", got.Head(), first.Head())
		}
	}
}

func TestWhatRabbitMQWouldActOnStaysInTheEnvelope(t *testing.T) {
	var d semantics.Draft
	adaptertest.Message("m", 3).Unpack(&d)
	d.ReplyTo, d.Type = []byte("amq.rabbitmq.reply-to"), bytes.Repeat([]byte("t"), 256)
	for _, name := range []string{"CC", "BCC", deliveryCountHeader, envelope.Header, heldHeader} {
		d.Properties = append(d.Properties, semantics.Property{Name: []byte(name), Value: selector.UntypedValue([]byte("v"))})
	}
	m := d.Message()
	p := offline().publicForm(m, new(semantics.Draft))
	if len(p.Headers) != 1 || p.ReplyTo != "" || p.Type != "" || !bytes.Equal(decoded(delivered(p)).Head(), m.Head()) {
		t.Errorf("got %+v", p)
	}
}

func TestMoreHeadersThanCouldBeReadBackAreRefused(t *testing.T) {
	for count, fits := range map[int]bool{maxHeaders - 1: true, 8193: false} {
		var d semantics.Draft
		adaptertest.Message("m", 3).Unpack(&d)
		for i := range count {
			d.Properties = append(d.Properties, semantics.Property{Name: strconv.AppendInt(nil, int64(i), 36), Value: selector.UntypedValue(nil)})
		}
		if err := offline().checkHeaders(d.Message()); (err == nil) != fits {
			t.Errorf("%d properties gave %v", count, err)
		}
	}
}

func FuzzDelivery(f *testing.F) {
	m := adaptertest.Message("m", 3)
	f.Add(offline().publicForm(m, new(semantics.Draft)).Headers[envelope.Header].(string), m.Head(), m.Body())
	f.Add("", []byte{}, append(sized.Append(nil, m.Head()), m.Body()...))
	f.Fuzz(func(t *testing.T, sealed string, head, body []byte) {
		s := &store{route: route{backend: offline(), name: destination(semantics.Private, "p")}}
		d := &amqp.Delivery{Headers: amqp.Table{envelope.Header: sealed, headHeader: head, heldHeader: []any{heldVersion, head}}, Body: body}
		_, _ = unwrapHeld(d)
		m, _ := s.decode(d, new(semantics.Draft))
		if _, err := semantics.DecodeMessage(m.Head(), m.Body()); err != nil || !m.HasBody() {
			t.Errorf("the head %q gives %v", m.Head(), err)
		}
	})
}

func TestAContentEncodingStaysABasicProperty(t *testing.T) {
	m := decoded(&amqp.Delivery{ContentEncoding: "gzip"})
	if p := offline().publicForm(m, new(semantics.Draft)); p.ContentEncoding != "gzip" || p.Headers[contentEncoding] != nil {
		t.Errorf("got %+v", p)
	}
}
