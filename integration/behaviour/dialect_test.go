package behaviour

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

var listeners = []rig.Listener{rig.Plain, rig.Classic, rig.Artemis, rig.Rabbit}

// stomp-php chooses its headers by these words, and looks for RabbitMQ first.
func TestTheServerHeaderNamesTheDialect(t *testing.T) {
	onEmbedded(t, rig.Dialects, func(t *testing.T, g *rig.Gateway) {
		for listener, want := range []string{"ActiveMQ", "ActiveMQ", "ActiveMQ-Artemis", "RabbitMQ"} {
			got := g.ConnectTo(listeners[listener]).Connected.Headers["server"]
			if !strings.Contains(got, want) || strings.Contains(got, "RabbitMQ") != (want == "RabbitMQ") {
				t.Errorf("listener %d calls itself %q, want %s", listener, got, want)
			}
		}
	})
}

func TestTheKindOfABareName(t *testing.T) {
	onEmbedded(t, rig.Dialects, func(t *testing.T, g *rig.Gateway) {
		queue, topic := g.Subscribe(g.Queue("x")), g.Subscribe(g.Topic("x"))
		for listener, kind := range []string{"/queue/", "/queue/", "/topic/", "/queue/"} {
			c, fresh := g.ConnectTo(listeners[listener]), g.Name(strconv.Itoa(listener))
			byDefault := g.Subscribe(kind + fresh)
			c.Send(fresh, "bare")
			c.Send(composite(g.Topic("unheard"), fresh), "a bare part")
			byDefault.Expect("bare", "a bare part")
			// Artemis too takes the name of a queue that exists for that queue.
			c.Send(g.Name("x"), "existing")
			queue.Take("existing")
			c.Send(g.Name("x"), "anycast", "destination-type:ANYCAST")
			c.Send(g.Name("x"), "multicast", "destination-type:MULTICAST")
			queue.ExpectOnly("anycast")
			topic.ExpectOnly("multicast")
		}
	})
}

func TestRabbitMQsNamesForQueuesAndTopics(t *testing.T) {
	rig.Run(t, rig.Dialects, func(t *testing.T, g *rig.Gateway) {
		c := g.ConnectTo(rig.Rabbit)
		for _, names := range [][2]string{
			{"/amq/queue/" + g.Name("q"), g.Queue("q")},
			{"/exchange/amq.topic/" + g.Name("t"), g.Topic("t")},
			{"/exchange/" + g.Name("x") + "/a.b", g.Topic("x.a.b")},
			{g.Queue("a%2Fb"), g.Queue("a/b")},
		} {
			sub := g.Subscribe(names[1])
			c.Send(names[0], "there")
			sub.Take("there")
			sub.Unsubscribe()
			back := c.Subscribe(names[0])
			sub.Send(names[1], "back")
			back.Take("back")
		}
		exchange := "/exchange/" + g.Name("logs")
		all, some := c.Subscribe(exchange), c.Subscribe(exchange+"/*.error")
		for _, key := range []string{"", "/db.info", "/db.error"} {
			c.Send(exchange+key, key)
			all.Take(key)
		}
		some.Take("/db.error")
	})
}

func TestRabbitMQsDurableSubscriptionGoesByIDAndDestination(t *testing.T) {
	rig.Run(t, rig.Dialects, func(t *testing.T, g *rig.Gateway) {
		kinds := map[rig.Listener][]string{rig.Plain: {"durable:true", "auto-delete:false"}, rig.Rabbit: {"persistent:true", "auto-delete:false"}}
		id := func(listener rig.Listener) string { return "id" + strconv.Itoa(int(listener)) }
		for listener, kind := range kinds {
			c := g.ConnectTo(listener)
			c.SubscribeAs(id(listener), g.Topic("a"), kind...).Unsubscribe()
			c.SubscribeAs(id(listener), g.Topic("b"), kind...).Disconnect()
		}
		g.Restart()
		g.Connect().Send(g.Topic("a"), "a")
		g.Connect().Send(g.Topic("b"), "b")
		for listener, kind := range kinds {
			c := g.ConnectTo(listener)
			sub := c.SubscribeAs(id(listener), g.Topic("a"), kind...)
			sub.Take("a")
			sub.Unsubscribe(kind...)
			c.SubscribeAs(id(listener), g.Topic("b"), kind...).Take("b")
		}
		g.Connect().Send(g.Topic("a"), "unheard")
		g.Connect().SubscribeAs(id(rig.Plain), g.Topic("a"), kinds[rig.Plain]...).ExpectOnly()
	})
}

func TestRabbitMQsQueueNameSharesASubscription(t *testing.T) {
	onEmbedded(t, rig.Dialects, func(t *testing.T, g *rig.Gateway) {
		for i, c := range []struct{ kind, kept []string }{
			{nil, nil},
			{[]string{"durable:true"}, nil},
			{[]string{"durable:true", "auto-delete:false"}, []string{"while away"}},
		} {
			topic := g.Topic(strconv.Itoa(i))
			join := func(id string) *rig.Subscription {
				return g.ConnectTo(rig.Rabbit).SubscribeAs(id, topic, with(c.kind, "x-queue-name:q"+strconv.Itoa(i), individual, "prefetch-count:1")...)
			}
			workers := []*rig.Subscription{join("a"), join("b")}
			workers[0].SendAll(topic, numbered(4)...)
			expectShared(t, workers, numbered(4))
			workers[0].Disconnect()
			workers[1].Disconnect()
			g.Connect().Send(topic, "while away")
			sub := join("c")
			sub.Mark(topic)
			for _, label := range with(c.kept, rig.Marker) {
				sub.Take(label).Ack()
			}
		}
	})
}

func TestTheUnitOfEachSpellingOfPrefetch(t *testing.T) {
	onEmbedded(t, rig.Dialects, func(t *testing.T, g *rig.Gateway) {
		bodies := padded(8, 10_000)
		for i, c := range []struct {
			listener rig.Listener
			header   string
			held     int
		}{
			{rig.Plain, "activemq.prefetchSize:3", 3},
			{rig.Classic, "activemq.prefetchSize:3", 3},
			{rig.Artemis, "activemq.prefetchSize:3", 1},
			{rig.Artemis, "activemq.prefetchSize:25000", 3},
			{rig.Artemis, "prefetch-count:2", 2},
			{rig.Plain, "consumer-window-size:15000", 2},
			{rig.Plain, "consumer-window-size:0", 1},
			{rig.Plain, "consumer-window-size:-1", 8},
			{rig.Rabbit, "prefetch-count:0", 8},
		} {
			t.Log(c)
			queue := g.Queue(strconv.Itoa(i))
			g.Connect().SendAll(queue, bodies...)
			sub := g.ConnectTo(c.listener).Subscribe(queue, cumulative, c.header)
			last := sub.Expect(bodies[:c.held]...)[c.held-1]
			expectLabels(t, sub.Browse(queue), bodies[c.held:]...)
			if last.Ack(); c.held < len(bodies) {
				sub.Take(bodies[c.held])
			}
		}
	})
}

func TestRabbitMQsTimestampIsInSeconds(t *testing.T) {
	onEmbedded(t, rig.Dialects, func(t *testing.T, g *rig.Gateway) {
		rabbit, plain := g.ConnectTo(rig.Rabbit).Subscribe(g.Topic("t")), g.Subscribe(g.Topic("t"))
		rabbit.Send(g.Topic("t"), "a", "timestamp:1700000000")
		plain.Send(g.Topic("t"), "b", "timestamp:1700000000000")
		for _, body := range []string{"a", "b"} {
			rabbit.Take(body).Has("timestamp:1700000000")
			plain.Take(body).Has("timestamp:1700000000000")
		}
	})
}

func TestTextOrBytesUnderEachDialect(t *testing.T) {
	onEmbedded(t, rig.Dialects, func(t *testing.T, g *rig.Gateway) {
		sub := g.Subscribe(g.Queue("q"))
		for _, listener := range listeners {
			g.ConnectTo(listener).Send(g.Queue("q"), "a", "content-type:text/plain", "content-length:1")
			if _, isBytes := sub.Take("a").Headers["content-length"]; isBytes != (listener == rig.Classic) {
				t.Errorf("listener %d made bytes: %t", listener, isBytes)
			}
		}
	})
}

func TestEverySpellingWorksUnderEachDialect(t *testing.T) {
	onEmbedded(t, rig.Dialects, func(t *testing.T, g *rig.Gateway) {
		later := epochMillis(time.Now().Add(time.Hour))
		for _, listener := range listeners {
			sub := g.ConnectTo(listener).Subscribe(g.Queue("q"), "selector:convert_string_expressions:n > 1")
			for _, header := range []string{
				inAnHour, "AMQ_SCHEDULED_DELAY:3600000", "x-delay:3600000", "expires:1000",
				"delivery-time:" + later, "AMQ_SCHEDULED_TIME:" + later, "_AMQ_SCHED_DELIVERY:" + later,
			} {
				sub.Send(g.Queue("q"), header, header, "n:2")
			}
			id := strconv.Itoa(int(listener))
			sub.Send(g.Queue("q"), "a", "n:2", "dedupe-id:"+id)
			sub.Send(g.Queue("q"), "duplicate", "n:2", "_AMQ_DUPL_ID:"+id)
			sub.Mark(g.Queue("q"), "n:2")
			sub.Expect("a", rig.Marker)
			sub.Disconnect()
		}
	})
}

func TestAHeaderThatWouldChangeDeliveryIsRefusedAndAHintIsNot(t *testing.T) {
	onEmbedded(t, rig.Dialects, func(t *testing.T, g *rig.Gateway) {
		queueArguments := []string{"x-max-length:5", "x-max-length-bytes:5", "x-dead-letter-exchange:x", "x-dead-letter-routing-key:k", "x-queue-type:stream"}
		refused := map[string][]string{
			"SEND": with(queueArguments, "_AMQ_LVQ_NAME:k", "transformation:jms-map-xml", "transformation:jms-object-json", "transformation:jms-object-xml"),
			"SUBSCRIBE": with(queueArguments, "activemq.retroactive:true", "x-stream-offset:first", "x-stream-filter:a", "x-max-age:1h",
				"x-message-ttl:1000", "transformation:jms-xml", "transformation:jms-map-xml"),
		}
		for _, listener := range listeners {
			for command, headers := range refused {
				for _, header := range headers {
					name, _, _ := strings.Cut(header, ":")
					g.ConnectTo(listener).ExpectRefusal(name, command, header, "id:s", "destination:"+g.Topic("t"))
				}
			}
			sub := g.ConnectTo(listener).Subscribe(g.Topic("t"), "activemq.dispatchAsync:true", "activemq.maximumPendingMessageLimit:100",
				"activemq.retroactive:false", "x-max-priority:10", "x-queue-type:quorum", "x-expires:60000", "transformation:jms-json")
			sub.Send(g.Topic("t"), "a", "x-max-priority:10", "x-queue-type:classic", "transformation:jms-byte", "app-id:shop", "content-encoding:utf-8")
			sub.Take("a").Has("app-id:shop", "content-encoding:utf-8")
		}
	})
}

func TestARequestIDIsEchoed(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		g.Connect("request-id:7").Connected.Has("response-id:7")
	})
}

func TestAListenersOwnSettings(t *testing.T) {
	const settings = "server: Shop/1, default_type: topic, queue_prefixes: [jms.queue.], topic_prefixes: [news/], implicit_replies: false"
	onEmbedded(t, rig.Listeners("", settings), func(t *testing.T, g *rig.Gateway) {
		c, queue, topic := g.ConnectTo(1), g.Subscribe(g.Queue("x")), g.Subscribe(g.Topic("x"))
		c.Connected.Has("server:Shop/1")
		for prefix, sub := range map[string]*rig.Subscription{"": topic, "jms.queue.": queue, "news/": topic, "/queue/": queue} {
			c.Send(prefix+g.Name("x"), prefix)
			sub.Take(prefix)
		}
		queue.Send(ask(c, queue, g.Queue("x"), tempQueue), "waits for a SUBSCRIBE")
		c.Subscribe(tempQueue).Take("waits for a SUBSCRIBE")
	})
}

func TestWhatOnlySomeDialectsAllow(t *testing.T) {
	onEmbedded(t, rig.Dialects, func(t *testing.T, g *rig.Gateway) {
		sub := g.Subscribe(g.Queue("q"))
		for _, listener := range []rig.Listener{rig.Plain, rig.Classic} {
			g.ConnectTo(listener).Send(g.Queue("q")+"?consumer.prefetchSize=1", "options")
			sub.Take("options")
		}
		for _, listener := range []rig.Listener{rig.Classic, rig.Artemis, rig.Rabbit} {
			g.ConnectTo(listener).Send(g.Queue("q"), "urgent", "priority:200")
			sub.Take("urgent").Has("priority:9")
		}
		g.ConnectTo(rig.Classic).Subscribe("/app/" + g.Name("x")).ExpectOnly()

		var sharers []*rig.Subscription
		for range 2 {
			c := g.ConnectTo(rig.Artemis, "client-id:shop")
			sharers = append(sharers, c.Subscribe(g.Name("t"), "activemq.subscriptionName:billing", individual, "prefetch-count:1"))
		}
		sub.SendAll(g.Topic("t"), numbered(4)...)
		expectShared(t, sharers, numbered(4))
	})
}
