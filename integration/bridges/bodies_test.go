package bridges

import (
	"bytes"
	"net"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Azure/go-amqp"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/gateway/bridge/amqpclient"
	"jmsgate/integration/internal/rig"
)

func attach(t *testing.T, address string, role codec.Descriptor, queue string) (*amqpclient.Conn, *amqpclient.Link) {
	u, err := url.Parse(address)
	check(t, err)
	socket, err := net.Dial("tcp", u.Host)
	check(t, err)
	conn, err := amqpclient.Connect(t.Context(), socket, amqpclient.Options{ContainerID: queue, Host: u.Hostname()})
	check(t, err)
	t.Cleanup(conn.Close)
	link, err := conn.Attach("link", codec.Terminus{Kind: role, Address: []byte(queue)})
	check(t, err)
	return conn, link
}

// The encodings of part 1, §1.6.
const (
	durableHeader   = "\x00\x53\x70\xc0\x02\x01\x41"
	typedProperties = "\xa1\x01b\x51\x07" + "\xa1\x01s\x61\x00\x07" + "\xa1\x01f\x72\x3f\x80\x00\x00" + "\xa1\x01t\x41"
	textSection     = "\x00\x53\x77\xa1\x04text"
	bytesSection    = "\x00\x53\x75\xa0\x02\x00\xff"
	// Each of these two holds the char x.
	mapSection    = "\x00\x53\x77\xc1\x09\x02\xa1\x01c\x73\x00\x00\x00x"
	streamSection = "\x00\x53\x76\xc0\x06\x01\x73\x00\x00\x00x"
	objectSection = "\x00\x53\x75\xa0\x05\xac\xed\x00\x05\x70"
)

// jmsBodies are by their number in x-opt-jms-msg-type.
var jmsBodies = []string{1: objectSection, 2: mapSection, 3: bytesSection, 4: streamSection, 5: textSection}

func kindAnnotation(kind int) []byte {
	return append(codec.NewSymbol("x-opt-jms-msg-type"), codec.Byte, byte(kind))
}

func sendEachKind(t *testing.T, address, queue string) {
	conn, link := attach(t, address, codec.Target, queue)
	var batch []amqpclient.Outgoing
	for kind := 1; kind < len(jmsBodies); kind++ {
		annotation := kindAnnotation(kind)
		batch = append(batch, amqpclient.Outgoing{Link: link, Payload: slices.Concat(
			[]byte(durableHeader), []byte{0, 0x53, 0x72, 0xc1, byte(len(annotation) + 1), 2}, annotation,
			[]byte{0, 0x53, 0x74, 0xc1, byte(len(typedProperties) + 1), 8}, []byte(typedProperties), []byte(jmsBodies[kind]),
		)})
	}
	check(t, conn.Send(batch))
	for _, sent := range batch {
		check(t, sent.Outcome)
	}
}

func expectKinds(t *testing.T, address, queue string, kinds ...int) {
	t.Helper()
	conn, link := attach(t, address, codec.Source, queue)
	defer time.AfterFunc(time.Minute, conn.Close).Stop()
	for _, kind := range kinds {
		got, err := conn.Receive(link, 1<<20)
		check(t, err)
		for _, part := range [][]byte{kindAnnotation(kind), []byte(typedProperties), []byte(jmsBodies[kind])} {
			if !bytes.Contains(got.Payload, part) {
				t.Errorf("want %q in %q", part, got.Payload)
			}
		}
	}
}

func TestAMQPKeepsEveryBodyAndPropertyType(t *testing.T) {
	t.Parallel()
	far := startRemote(t, "amqp", "")
	g := startRemote(t, "amqp", "bridges:\n"+bridged("/queue/in", far.end("/queue/far"))+
		bridged(far.end("/queue/far"), "/queue/back")+bridged("/queue/back", "/queue/out"))
	sendEachKind(t, g.url, "in")
	expectKinds(t, g.url, "out", 1, 2, 3, 4, 5)
}

func TestSTOMPLeavesWhatItCannotCarryAndGoesOn(t *testing.T) {
	t.Parallel()
	far := startRemote(t, "stomp", "")
	g := startRemote(t, "amqp", rig.Policy("max_deliveries: 1")+"bridges:\n"+bridged("/queue/in", far.end("/queue/far")))
	sendEachKind(t, g.url, "in")
	arrived := far.Subscribe("/queue/far")
	arrived.Next().Has("transformation:jms-map-json")
	arrived.Expect("\x00\xff", "text")
	g.Restart()
	g.Configure(strings.Split(g.config, "bridges:")[0])
	g.Restart()
	expectKinds(t, g.url, "in", 1, 4)
}

func TestAnEditShowsOverAMQP(t *testing.T) {
	t.Parallel()
	g := startRemote(t, "amqp", "bridges: [{name: b, from: /queue/in, to: /queue/out, set: {type: audit, JMSXGroupID: g}, drop: [correlation-id]}]")
	conn, err := amqp.Dial(t.Context(), g.url, nil)
	check(t, err)
	defer conn.Close()
	session, err := conn.NewSession(t.Context(), nil)
	check(t, err)
	sender, err := session.NewSender(t.Context(), "/queue/in", nil)
	check(t, err)
	receiver, err := session.NewReceiver(t.Context(), "/queue/out", nil)
	check(t, err)
	for _, sent := range []*amqp.MessageProperties{nil, {CorrelationID: uint64(7), Subject: new("order")}} {
		check(t, sender.Send(t.Context(), &amqp.Message{Properties: sent, Value: "m"}, nil))
		got, err := receiver.Receive(t.Context(), nil)
		check(t, err)
		check(t, receiver.AcceptMessage(t.Context(), got))
		if want := (&amqp.MessageProperties{Subject: new("audit"), GroupID: new("g")}); !reflect.DeepEqual(got.Properties, want) {
			t.Errorf("sent %+v, got %+v", sent, got.Properties)
		}
	}
}

func TestAWildcardIsMappedThoughTheSenderGaveNoTo(t *testing.T) {
	t.Parallel()
	far := startRemote(t, "amqp", "")
	g := rig.Start(t, "bridges:\n"+bridged(far.end("/queue/in.*"), "'/queue/out.*'"), rig.Embedded)
	conn, link := attach(t, far.url, codec.Target, "/queue/in.eu")
	check(t, conn.Send([]amqpclient.Outgoing{{Link: link, Payload: []byte(durableHeader + textSection)}}))
	g.Subscribe("/queue/out.eu").Take("text")
}
