//go:build integration && linux

package bridges

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/Azure/go-amqp"

	"jmsgate/gateway/bridge"
	"jmsgate/gateway/config"
	"jmsgate/gateway/stomp/client"
	"jmsgate/integration/internal/peer"
	"jmsgate/integration/internal/rig"
)

// broker is a running Classic, Artemis or RabbitMQ.
type broker struct {
	name string
	urls map[string]string
}

// smallQueues has Artemis refuse what is sent to a queue whose name ends in .small, once that has a few messages.
var smallQueues = map[string][]string{"artemis": {
	`addressSettings."*.small".addressFullMessagePolicy=FAIL`, `addressSettings."*.small".maxSizeMessages=5`,
}}

func TestOtherBrokers(t *testing.T) {
	t.Parallel()
	for _, kind := range []peer.Broker{peer.Classic, peer.Artemis, peer.RabbitMQ} {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			b := startBroker(t, kind)
			cases := map[string]func(*testing.T, string){"there and back": b.thereAndBack, "durable": b.durable, "selector": b.selector}
			if b.name == "rabbitmq" {
				cases["too large"] = b.tooLarge
			} else {
				cases["offline subscriber"] = b.offlineSubscriber
			}
			if b.name == "classic" {
				cases["half open"] = b.halfOpen
			}
			if b.name == "artemis" {
				cases["full"], cases["repeats"] = b.full, b.repeats
			}
			for name, test := range cases {
				for _, scheme := range []string{peer.STOMP, peer.AMQP} {
					t.Run(scheme+"/"+name, func(t *testing.T) { test(t, scheme) })
				}
			}
			t.Run("bodies", b.bodies)
		})
	}
}

func startBroker(t *testing.T, kind peer.Broker) broker {
	b := broker{kind.Name, map[string]string{}}
	node, err := kind.Start(t.Context(), peer.Options{Light: true, Schemes: []string{peer.AMQP}, Settings: smallQueues[kind.Name]})
	check(t, err)
	t.Cleanup(func() { check(t, node.Stop()) })
	for _, scheme := range []string{peer.STOMP, peer.AMQP} {
		b.urls[scheme] = scheme + "://guest:guest@" + node.Address(scheme)
	}
	return b
}

func (b broker) end(scheme, destination string) string {
	return fmt.Sprintf("{url: %q, destination: %q}", b.urls[scheme], destination)
}

func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func (b broker) connect(t *testing.T) *client.Conn {
	conn, err := client.Dial(bounded(t), b.urls[peer.STOMP], client.Options{})
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

func send(t *testing.T, conn *client.Conn, to, body, n string) {
	receipt := conn.NewReceipt()
	conn.Send(to, []byte(body), receipt, client.Header{Name: "persistent", Value: "true"}, client.Header{Name: "n", Value: n})
	check(t, conn.AwaitReceipt(bounded(t), receipt, nil))
}

// prepare also makes the queue far, which RabbitMQ does not do for an AMQP link.
func (b broker) prepare(t *testing.T) (g *rig.Gateway, far string) {
	g = rig.Prepare(t, "", rig.Embedded)
	if far = g.Queue("far"); b.name == "rabbitmq" {
		conn := b.connect(t)
		conn.Subscribe("0", far)
		check(t, conn.Disconnect(bounded(t)))
	}
	return g, far
}

func start(g *rig.Gateway, bridges ...string) {
	g.Configure("bridges:\n" + strings.Join(bridges, ""))
	g.Start()
}

func (b broker) thereAndBack(t *testing.T, scheme string) {
	g, far := b.prepare(t)
	start(g, bridged("/queue/in", b.end(scheme, far)), bridged(b.end(scheme, far), "/queue/out"))
	c, out := g.Connect(), g.Subscribe("/queue/out")
	kept := []string{
		"JMSXGroupID:g", "priority:7", "correlation-id:c", "color:r\\cd", "type:t", "persistent:true", "content-type:text/plain",
		fmt.Sprint("expires:", time.Now().Add(time.Hour).UnixMilli()),
	}
	c.Send("/queue/in", "text", kept...)
	if b.name == "classic" && scheme == peer.STOMP { // which shows STOMP consumers no group
		kept = kept[1:]
	}
	out.Take("text").Has(kept...).Lacks("content-length")
	c.Send("/queue/in", "by\x00tes", "content-length:6")
	out.Take("by\x00tes").Has("content-length:6")
	bodies := append(numbers(2500), strings.Repeat("long", 200_000))
	c.SendAll("/queue/in", bodies...)
	out.Expect(bodies...)

	// What has been acknowledged does not come again.
	g.Restart()
	g.Connect().Mark("/queue/in")
	rig.ExpectInAnyOrder(t, g.Subscribe("/queue/out").UntilMarker())
}

func (b broker) expectCheck(t *testing.T, yaml, want string) {
	t.Helper()
	cfg, err := config.Parse("bridge.yaml", []byte("bridges:\n"+yaml))
	check(t, err)
	if err := bridge.Check(cfg.Bridges); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("want a problem with %q, got %v", want, err)
	}
}

func (b broker) durable(t *testing.T, scheme string) {
	g, _ := b.prepare(t)
	pull := strings.Replace(bridged(b.end(scheme, g.Topic("t.>")), "/queue/out.>", "selector: n <> '1'"), "name: b", "name: "+g.Name("b"), 1)
	if b.name == "rabbitmq" && scheme == peer.AMQP {
		b.expectCheck(t, pull, "no durable subscriptions")
		return
	}
	start(g, pull, bridged("/queue/in", b.end(scheme, g.Topic("t.pushed"))))
	conn := b.connect(t)
	awaitSubscription(g, func() { send(t, conn, g.Topic("t.probe"), "probe", "2") })
	g.Stop()
	for _, n := range numbers(3) {
		send(t, conn, g.Topic("t.a.b"), n, n)
	}
	g.Start()
	g.Subscribe("/queue/out.a.b").Expect("0", "2")
	g.Connect().Send("/queue/in", "pushed", "n:2")
	g.Subscribe("/queue/out.pushed").Expect("pushed")
}

// offlineSubscriber was made over the protocol that the bridge speaks.
func (b broker) offlineSubscriber(t *testing.T, scheme string) {
	g, _ := b.prepare(t)
	const selector = "n <> '1'"
	ctx, id := bounded(t), strings.ReplaceAll(g.Name("billing"), ".", "-")
	if scheme == peer.STOMP {
		conn, err := client.Dial(ctx, b.urls[scheme], client.Options{Headers: []client.Header{{Name: "client-id", Value: id}}})
		check(t, err)
		conn.Subscribe("prices", g.Topic("t"), client.Header{Name: "selector", Value: selector},
			client.Header{Name: "activemq.subscriptionName", Value: "prices"}, client.Header{Name: "durable-subscription-name", Value: "prices"})
		check(t, conn.Disconnect(ctx))
	} else {
		conn, err := amqp.Dial(ctx, b.urls[scheme], &amqp.ConnOptions{ContainerID: id})
		check(t, err)
		session, err := conn.NewSession(ctx, nil)
		check(t, err)
		_, err = session.NewReceiver(ctx, map[string]string{"classic": "topic://"}[b.name]+g.Name("t"), &amqp.ReceiverOptions{
			Name: "prices", Credit: -1, Filters: []amqp.LinkFilter{amqp.NewSelectorFilter(selector)}, SourceCapabilities: []string{"topic"},
			SourceDurability: amqp.DurabilityUnsettledState, SourceExpiryPolicy: amqp.ExpiryPolicyNever,
		})
		check(t, errors.Join(err, conn.Close()))
	}
	conn := b.connect(t)
	for _, n := range numbers(3) {
		send(t, conn, g.Topic("t"), n, n)
	}
	from := fmt.Sprintf("{url: %q, destination: %s, client_id: %s, subscription: prices}", b.urls[scheme], g.Topic("t"), id)
	start(g, bridged(from, "/queue/out", "selector: "+selector))
	g.Subscribe("/queue/out").Expect("0", "2")
}

func (b broker) selector(t *testing.T, scheme string) {
	g, far := b.prepare(t)
	pull := bridged(b.end(scheme, far), "/queue/out", "selector: "+map[string]string{peer.STOMP: "n > 0", peer.AMQP: "n <> '0'"}[scheme])
	if b.name == "rabbitmq" {
		b.expectCheck(t, pull, "would ignore the selector")
		return
	}
	start(g, pull)
	conn := b.connect(t)
	for _, n := range numbers(3) {
		send(t, conn, far, n, n)
	}
	g.Subscribe("/queue/out").Expect("1", "2")
}

// tooLarge is over RabbitMQ's limits, of which that for STOMP gets no ERROR.
func (b broker) tooLarge(t *testing.T, scheme string) {
	g, far := b.prepare(t)
	start(g, bridged("/queue/in", b.end(scheme, far)), bridged(b.end(scheme, far), "/queue/out"))
	large := strings.Repeat("x", 17<<20)
	g.Connect().SendAll("/queue/in", large, "after")
	g.Subscribe("/queue/out").Expect("after")
	g.Subscribe("/queue/DLQ.in").Take(large)
}

func (b broker) full(t *testing.T, scheme string) {
	g, _ := b.prepare(t)
	push, bodies := bridged("/queue/in", b.end(scheme, g.Queue("small"))), numbers(100)
	start(g, push)
	g.Connect().SendAll("/queue/in", bodies...)
	g.Stop()
	start(g, push, bridged(b.end(scheme, g.Queue("small")), "/queue/out"))
	g.Subscribe("/queue/out").Expect(bodies...)
	g.ExpectQueue("/queue/DLQ.in")
}

// repeats sends a batch of which Artemis has had a half.
func (b broker) repeats(t *testing.T, scheme string) {
	g, far := b.prepare(t)
	bodies := numbers(20)
	for _, count := range []int{10, 20} {
		g.Configure("")
		g.Start()
		c := g.Connect()
		for _, body := range bodies[:count] {
			c.Send("/queue/in", body, "jmsgate-message-id:ID:"+body, fmt.Sprint("jmsgate-dedupe-id:", count, body), "timestamp:1")
		}
		g.Stop()
		start(g, bridged("/queue/in", b.end(scheme, far)), bridged(b.end(scheme, far), "/queue/out"))
		g.Subscribe("/queue/out").Expect(bodies[count-10 : count]...)
		g.Stop()
	}
}

// bodies has a STOMP bridge pass over what it cannot carry, and an AMQP one take that.
func (b broker) bodies(t *testing.T) {
	g, far := b.prepare(t)
	address := g.Name("far")
	if b.name == "rabbitmq" {
		address = "/queues/" + address
	}
	ctx := bounded(t)
	conn, err := amqp.Dial(ctx, b.urls[peer.AMQP], nil)
	check(t, err)
	defer conn.Close()
	session, err := conn.NewSession(ctx, nil)
	check(t, err)
	sender, err := session.NewSender(ctx, address, &amqp.SenderOptions{TargetCapabilities: []string{"queue"}})
	check(t, err)
	check(t, sender.Send(ctx, &amqp.Message{Value: map[string]any{"a": int32(1), "b": "x", "c": true, "d": "y"}}, nil))
	check(t, sender.Send(ctx, &amqp.Message{Sequence: [][]any{{int32(2), int32(3), "x"}}}, nil))
	check(t, sender.Send(ctx, amqp.NewMessage([]byte("last")), nil))

	start(g, bridged(b.end(peer.STOMP, far), "/queue/out"))
	out, crossed := g.Subscribe("/queue/out"), []string{}
	for m := out.Next(); m.Body != "last"; m = out.Next() {
		crossed = append(crossed, m.Body)
	}
	g.Stop()
	start(g, bridged(b.end(peer.AMQP, far), "/queue/out"))
	for out = g.Subscribe("/queue/out"); len(crossed) < 2; {
		crossed = append(crossed, out.Next().Body)
	}
	if !strings.Contains(crossed[0], "y") || !strings.Contains(crossed[1], "x") {
		t.Errorf("the bodies are %q", crossed)
	}
}
