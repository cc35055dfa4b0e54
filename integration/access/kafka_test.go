package access

import (
	"fmt"
	"testing"

	"github.com/Azure/go-amqp"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/gateway/stomp/frame"
)

// fakeKafka returns the config of a backend, and a native client.
func fakeKafka(t *testing.T, topics ...string) (string, *kgo.Client) {
	t.Helper()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, topics...))
	must(t, err)
	t.Cleanup(cluster.Close)
	native, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	must(t, err)
	t.Cleanup(native.Close)
	return fmt.Sprintf("backends: {k: {type: kafka, brokers: %q}}\n", cluster.ListenAddrs()[0]), native
}

func TestANativeNameIsNoWayRoundTheRightsOfItsQueue(t *testing.T) {
	t.Parallel()
	backend, _ := fakeKafka(t, "payments")
	s := start(t, backend+"destinations: [{match: /queue/pay, native_name: payments}]\nusers:\n"+user("topics", "send: '/topic/>', receive: '/topic/>'"))
	for _, scheme := range schemes {
		expectError(t, s.send(scheme, as("topics"), "/topic/payments", ""), denied+" to send to /queue/pay")
	}
	for _, from := range []string{"/topic/payments", "/topic/*"} {
		expectError(t, s.take("stomp", as("topics"), consume, from, ""), denied+" to receive from /queue/pay")
	}
	must(t, s.send("stomp", as("topics"), "/topic/other", ""))
}

func TestABindingThatAnotherGatewayMadeIsHonoured(t *testing.T) {
	t.Parallel()
	backend, _ := fakeKafka(t, "secret")
	yaml := backend + "users:\n" + root + user("reader", "receive: '/queue/>'")
	first, second := start(t, yaml), start(t, yaml)
	first.connect(as("root")).subscribe("/topic/secret::a").leave()
	expectError(t, second.take("stomp", as("reader"), consume, "/queue/a", ""), denied+" to receive from /topic/secret")
}

func TestTraceContextPassesThroughEveryPath(t *testing.T) {
	t.Parallel()
	trace := map[string]string{"traceparent": "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01", "tracestate": "a=1:2,b@c=x y"}
	var headers []string
	properties, record := map[string]any{}, &kgo.Record{Topic: "in"}
	for name, value := range trace {
		headers, properties[name] = append(headers, name+":"+value), value
		record.Headers = append(record.Headers, kgo.RecordHeader{Key: name, Value: []byte(value)})
	}
	check := func(path string, get func(name string) any) {
		t.Helper()
		for name, want := range trace {
			if got := fmt.Sprintf("%s", get(name)); got != want {
				t.Errorf("%s: %s is %q", path, name, got)
			}
		}
	}

	// From /topic/in, each message crosses to another gateway and back on both protocols, and becomes a dead letter.
	far := start(t, "")
	backend, native := fakeKafka(t, "in", "out")
	s := start(t, backend+fmt.Sprintf(`
bridges:
  - {name: a, from: /topic/in, to: {url: %[1]q, destination: /queue/1}}
  - {name: b, from: {url: %[2]q, destination: /queue/1}, to: {url: %[2]q, destination: /queue/2}}
  - {name: c, from: {url: %[1]q, destination: /queue/2}, to: /queue/work}
  - {name: d, from: /queue/DLQ.work, to: /topic/out}`, far.url("stomp"), far.url("amqp")))
	worker, stomp, jms := s.connect(login{}).subscribe("/queue/work", "ack:client"), s.connect(login{}).subscribe("/topic/out"), s.receiver(login{}, "/topic/out")
	native.AddConsumeTopics("out")

	for from, send := range map[string]func() error{
		"a delayed STOMP send": func() error {
			return s.connect(login{}).try(frame.Send, "", append(headers, "destination:/topic/in", "delivery-delay:10")...)
		},
		"AMQP": func() error {
			return s.sendAMQP("amqp", login{}, "/topic/in", &amqp.Message{Data: [][]byte{nil}, ApplicationProperties: properties})
		},
		"a native record": func() error { return native.ProduceSync(patiently(t), record).FirstErr() },
	} {
		must(t, send())
		must(t, worker.try(frame.Nack, "", "id:"+string(worker.expect("").Get("ack")), "requeue:false"))
		f := stomp.expect("")
		check(from+" to STOMP", func(name string) any { return f.Get(name) })
		m, err := jms.Receive(patiently(t), nil)
		must(t, err)
		must(t, jms.AcceptMessage(patiently(t), m))
		check(from+" to AMQP", func(name string) any { return m.ApplicationProperties[name] })
		fetches, values := native.PollRecords(patiently(t), 1), map[string]any{}
		must(t, fetches.Err())
		for _, h := range fetches.Records()[0].Headers {
			values[h.Key] = h.Value
		}
		check(from+" to a native record", func(name string) any { return values[name] })
	}
}
