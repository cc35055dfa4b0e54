package message_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/Azure/go-amqp"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/gateway/amqp/message"
	"jmsgate/gateway/dialect"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

const now = 1_700_000_000_000

var spoken = dialect.Default()

func fill(p *message.Parser, d *semantics.Draft, payload []byte) error {
	d.DestinationKind, d.DestinationName = semantics.Queue, []byte("q")
	if err := p.Parse(payload); err != nil {
		return err
	}
	if address, _ := p.ReplyTo(); len(address) > 0 {
		d.ReplyTo = append([]byte("/queue/"), address...)
	}
	return p.Fill(d, spoken, now)
}

func parse(payload []byte) (*semantics.Draft, error) {
	d := new(semantics.Draft)
	return d, fill(new(message.Parser), d, payload)
}

func render(d *semantics.Draft, audience message.Audience) []byte {
	parts := (&message.Renderer{Audience: audience}).Render(d.Message(), 1, now)
	return bytes.Join(parts[:], nil)
}

func marshal(t testing.TB, m *amqp.Message) []byte {
	payload, err := m.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return payload
}

func decode(t *testing.T, payload []byte) *amqp.Message {
	m := new(amqp.Message)
	if err := m.UnmarshalBinary(payload); err != nil {
		t.Fatalf("% x: %v", payload, err)
	}
	return m
}

// bare gives the sections that must not change, by descriptor.
func bare(t *testing.T, payload []byte) map[codec.Descriptor]string {
	sections := map[codec.Descriptor]string{}
	for len(payload) > 0 {
		section, rest, err := codec.Cut(payload)
		if err != nil {
			t.Fatal(err)
		}
		if kind, _ := section.Described(); kind >= codec.Properties {
			sections[kind] += string(section)
		}
		payload = rest
	}
	return sections
}

func samples() []*amqp.Message {
	return []*amqp.Message{
		{Value: "text", Header: &amqp.MessageHeader{Durable: true, TTL: time.Second}, Properties: &amqp.MessageProperties{MessageID: "ID:1", To: new("q")}},
		{Data: [][]byte{{1}, {}, bytes.Repeat([]byte{2}, 300)}, Footer: amqp.Annotations{"sum": int32(1)}},
		{Sequence: [][]any{{"a"}, {int64(1)}}, Annotations: amqp.Annotations{"x-opt-jms-msg-type": int8(4), "x-mine": "y"}},
		{Value: map[string]any{"k": []byte{1}}, ApplicationProperties: map[string]any{
			"u": uint64(1) << 63, "t": time.UnixMilli(5), "b": []byte{1}, "f": float32(1.5), "n": nil, "JMSXGroupID": "own", "s": strings.Repeat("s", 250),
		}},
		{Data: [][]byte{[]byte("{}")}, Properties: &amqp.MessageProperties{
			MessageID: amqp.UUID{1}, UserID: []byte("u"), To: new("elsewhere"), Subject: new("s"), ReplyTo: new("r"), CorrelationID: uint64(7),
			ContentType: new("application/json"), ContentEncoding: new("identity"), AbsoluteExpiryTime: new(time.UnixMilli(now + 5)),
			CreationTime: new(time.UnixMilli(now)), GroupID: new("g"), GroupSequence: new(uint32(1 << 31)), ReplyToGroupID: new("h"),
		}},
	}
}

func FuzzBareMessageComesBack(f *testing.F) {
	for _, m := range samples() {
		f.Add(marshal(f, m))
	}
	f.Add(append(codec.AppendSymbol([]byte{codec.Described}, "amqp:amqp-value:*"), codec.String32, 0, 0, 0, 1, 'a'))
	f.Add([]byte("\x00\x53\x73\x45\x00\x53\x74\x40\x00\x53\x77\x40"))
	f.Add([]byte("\x00\x53\x74\xc1\x07\x04\xa1\x00\x40\xa3\x00\x40"))
	f.Fuzz(func(t *testing.T, payload []byte) {
		d, err := parse(payload)
		if err != nil || bytes.Contains(payload, []byte("AMQ_SCHEDULED_")) {
			return
		}
		if d.ID == nil {
			d.ID = []byte("ID:of the gateway's")
		}
		if got, want := bare(t, render(d, message.Audience{})), bare(t, payload); !reflect.DeepEqual(got, want) {
			t.Fatalf("got  %x\nwant %x", got, want)
		}
	})
}

// A native client can write any envelope, with any body.
func FuzzForgedOriginal(f *testing.F) {
	for _, m := range samples() {
		d, _ := parse(marshal(f, m))
		f.Add(d.Original, d.Body, byte(d.BodyKind))
	}
	f.Fuzz(func(t *testing.T, original, body []byte, kind byte) {
		d := &semantics.Draft{Original: original, Body: body, BodyKind: semantics.BodyKind(kind), Properties: []semantics.Property{{Name: []byte("b")}}}
		if header, _, err := codec.Cut(render(d, message.Audience{})); err != nil || header.Check() != nil {
			t.Fatalf("no header: %v", err)
		}
	})
}

func TestBodiesAreStoredPlain(t *testing.T) {
	typed := func(n int8) amqp.Annotations { return amqp.Annotations{"x-opt-jms-msg-type": n} }
	withType := func(contentType, body string) *amqp.Message {
		return &amqp.Message{Data: [][]byte{[]byte(body)}, Properties: &amqp.MessageProperties{ContentType: &contentType}}
	}
	for _, c := range []struct {
		sent *amqp.Message
		kind semantics.BodyKind
		body string
	}{
		{&amqp.Message{Value: "é"}, semantics.TextBody, "é"},
		{&amqp.Message{Value: []byte("b")}, semantics.BytesBody, "b"},
		{&amqp.Message{Data: [][]byte{[]byte("a"), []byte("b")}}, semantics.BytesBody, "ab"},
		{&amqp.Message{Data: [][]byte{[]byte("o")}, Annotations: typed(1)}, semantics.ObjectBody, "o"},
		{&amqp.Message{Annotations: typed(0)}, semantics.NoBody, ""},
		{withType("text/plain", "t"), semantics.TextBody, "t"},
		{withType("text/plain", "\xff"), semantics.BytesBody, "\xff"},
	} {
		d, err := parse(marshal(t, c.sent))
		if err != nil || d.BodyKind != c.kind || string(d.Body) != c.body {
			t.Errorf("%+v gave kind %d, %q, %v", c.sent, d.BodyKind, d.Body, err)
		}
	}
}

func TestTheOriginalRepeatsNothing(t *testing.T) {
	long := strings.Repeat("x", 1000)
	d, err := parse(marshal(t, &amqp.Message{
		Value: long, ApplicationProperties: map[string]any{"p": long}, Annotations: amqp.Annotations{"x-opt-jms-msg-type": int8(5)},
		Properties: &amqp.MessageProperties{MessageID: long, To: new("q"), ReplyTo: new("r"), Subject: &long, GroupID: &long},
	}))
	if err != nil || len(d.Original) > 8 {
		t.Errorf("got % x, %v", d.Original, err)
	}
}

// These bytes are on users' disks.
func TestAStoredOriginalStillOpens(t *testing.T) {
	d := &semantics.Draft{ID: []byte("ID:AMQP_ULONG:5"), BodyKind: semantics.TextBody, Body: []byte("a"), Original: []byte("\x01\x08\x04\xfe\x1f\x03\x03\xa3\x01s\x0f\x04\x00\x53\x75\xb0")}
	want := map[codec.Descriptor]string{
		codec.Properties: "\x00\x53\x73\xd0\x00\x00\x00\x0b\x00\x00\x00\x04\x53\x05\x40\x40\xa3\x01s",
		codec.Data:       "\x00\x53\x75\xb0\x00\x00\x00\x01a",
	}
	if got := bare(t, render(d, message.Audience{})); !reflect.DeepEqual(got, want) {
		t.Errorf("got %x", got)
	}
}

func TestIDsReadAsInJMS(t *testing.T) {
	for want, id := range map[string]any{
		"ID:1": "ID:1", "ID:AMQP_NO_PREFIX:a": "a", "ID:AMQP_STRING:ID:AMQP_ULONG:1": "ID:AMQP_ULONG:1", "ID:AMQP_ULONG:7": uint64(7),
		"ID:AMQP_BINARY:0AFF": []byte{10, 255}, "ID:AMQP_UUID:01000000-0000-0000-0000-0000000000ff": amqp.UUID{0: 1, 15: 255},
	} {
		d, err := parse(marshal(t, &amqp.Message{Properties: &amqp.MessageProperties{MessageID: id}}))
		if err != nil || string(d.ID) != want {
			t.Errorf("%v gave %s, %v", id, d.ID, err)
		}
		reply := decode(t, render(&semantics.Draft{CorrelationID: []byte(want)}, message.Audience{}))
		if got := reply.Properties.CorrelationID; !reflect.DeepEqual(got, id) {
			t.Errorf("%s came back as %#v", want, got)
		}
	}
}

func TestAMessageFromElsewhereIsTypedForJMS(t *testing.T) {
	text := func(name, value string) semantics.Property {
		return semantics.Property{Name: []byte(name), Value: selector.UntypedValue([]byte(value))}
	}
	d := &semantics.Draft{
		DestinationKind: semantics.Queue, ReplyTo: []byte("/topic/r"), BodyKind: semantics.MapBody, Body: []byte(`{"n":1}`),
		Properties: []semantics.Property{text("JMSXGroupID", "g"), text("JMSXGroupSeq", "2"), text("latin", "\xe9"), text("dead-letter-reason", "why")},
	}
	m := decode(t, render(d, message.Audience{JMS: true}))
	got := []any{m.Annotations, m.Value, m.ApplicationProperties, *m.Properties.ReplyTo, *m.Properties.GroupID, *m.Properties.GroupSequence}
	want := []any{
		amqp.Annotations{"x-opt-jms-msg-type": int8(2), "x-opt-jms-dest": int8(0), "x-opt-jms-reply-to": int8(1)},
		map[string]any{"n": int32(1)}, map[string]any{"latin": "\ufffd", "dead-letter-reason": "why", "deadLetterReason": "why"}, "r", "g", uint32(2),
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
	if got := *decode(t, render(d, message.Audience{DefaultKind: semantics.Queue})).Properties.ReplyTo; got != "/topic/r" {
		t.Errorf("a client that is not JMS would reply to %s", got)
	}
}

func TestAJMSAnnotationThatMakesNoSenseIsDropped(t *testing.T) {
	d, _ := parse(marshal(t, &amqp.Message{Value: "a", Annotations: amqp.Annotations{"x-opt-jms-msg-type": "text", "x-opt-jms-dest": int8(9)}}))
	got := decode(t, render(d, message.Audience{JMS: true})).Annotations
	if want := (amqp.Annotations{"x-opt-jms-dest": int8(0)}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestJMSGetsSeveralDataSectionsAsOne(t *testing.T) {
	d, _ := parse(marshal(t, &amqp.Message{Data: [][]byte{[]byte("a"), []byte("b")}}))
	if got := decode(t, render(d, message.Audience{JMS: true})).Data; len(got) != 1 || string(got[0]) != "ab" {
		t.Errorf("got %q", got)
	}
}

func TestAUsualMessageTakesNoAllocation(t *testing.T) {
	payload := marshal(t, &amqp.Message{
		Value: "text", ApplicationProperties: map[string]any{"n": int32(1), "s": "x"}, Annotations: amqp.Annotations{"x-opt-jms-msg-type": int8(5)},
		Properties: &amqp.MessageProperties{MessageID: "ID:1", To: new("q"), CreationTime: new(time.UnixMilli(now))},
	})
	d, _ := parse(payload)
	stored, name := d.Message(), d.DestinationName
	var parser message.Parser
	renderer := message.Renderer{Audience: message.Audience{JMS: true}}
	allocations := testing.AllocsPerRun(10, func() {
		d.Reset()
		d.DestinationKind, d.DestinationName = semantics.Queue, name
		if parser.Parse(payload) != nil || parser.Fill(d, spoken, now) != nil {
			t.Fatal("refused")
		}
		parser.Reset()
		renderer.Render(stored, 1, now)
	})
	if allocations > 0 {
		t.Errorf("got %v", allocations)
	}
}
