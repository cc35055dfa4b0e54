package behaviour

import (
	"strings"
	"testing"

	"jmsgate/integration/internal/rig"
)

const (
	tempQueue = "/temp-queue/replies"
	tempTopic = "/temp-topic/replies"
)

// ask sends a request, and returns the reply-to that its server sees.
func ask(requester *rig.Client, server *rig.Subscription, queue, replyTo string, headers ...string) string {
	requester.Send(queue, "request", with(headers, "reply-to:"+replyTo)...)
	return server.Take("request").Has(headers...).Headers["reply-to"]
}

func TestRequestAndReplyInEachDialectsForm(t *testing.T) {
	rig.Run(t, rig.Dialects, func(t *testing.T, g *rig.Gateway) {
		for _, c := range []struct {
			listener    rig.Listener
			own, seenAs string
			implicit    bool
		}{
			{rig.Plain, tempQueue, "/remote-temp-queue/", false},
			{rig.Plain, tempQueue, "/remote-temp-queue/", true},
			{rig.Plain, tempTopic, "/remote-temp-topic/", false},
			{rig.Classic, tempQueue, "/remote-temp-queue/", false},
			{rig.Classic, tempTopic, "/remote-temp-topic/", false},
			{rig.Artemis, tempQueue, "/remote-temp-queue/", false},
			{rig.Rabbit, tempQueue, "/reply-queue/", true},
		} {
			requester, server := g.ConnectTo(c.listener), g.ConnectTo(c.listener).Subscribe(g.Queue("q"))
			replies := &rig.Subscription{Client: requester, ID: c.own}
			if !c.implicit {
				replies = requester.Subscribe(c.own)
			}
			for _, id := range []string{"correlation-id:1", "correlation-id:2"} {
				replyTo := ask(requester, server, g.Queue("q"), c.own, id)
				if !strings.HasPrefix(replyTo, c.seenAs) {
					t.Errorf("%+v: the server sees %q", c, replyTo)
				}
				server.Send(replyTo, "reply", id)
				replies.Take("reply").Has(id, "destination:"+c.own)
			}
			server.Disconnect()
		}
	})
}

func TestAReplyCrossesDialectsTopicsTransactionsAndDelays(t *testing.T) {
	rig.Run(t, rig.Dialects, func(t *testing.T, g *rig.Gateway) {
		replies := g.ConnectTo(rig.Classic).Subscribe(tempQueue)
		server := g.ConnectTo(rig.Rabbit).Subscribe(g.Topic("t"), with(sharedDurable, individual)...)
		replies.Send(g.Topic("t"), "request", "reply-to:"+tempQueue)
		request := server.Take("request")
		for _, end := range []string{"ABORT", "COMMIT"} {
			tx := server.Begin()
			server.Send(request.Headers["reply-to"], end, tx)
			request.Ack(tx)
			server.Do(end, tx)
		}
		server.Send(request.Headers["reply-to"], "delayed", "delivery-delay:20")
		replies.Expect("COMMIT", "delayed")
		server.Disconnect()
		g.Subscribe(g.Topic("t"), sharedDurable...).ExpectOnly()
	})
}

func TestASubscribeReplacesTheImplicitOne(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		requester, server := g.Connect(), g.Subscribe(g.Queue("q"))
		replyTo := ask(requester, server, g.Queue("q"), tempQueue)
		replies := requester.Subscribe(tempQueue)
		ask(requester, server, g.Queue("q"), tempQueue)
		server.SendAll(replyTo, numbered(10)...)
		replies.ExpectOnly(numbered(10)...)
	})
}

func TestATemporaryQueueIsAQueue(t *testing.T) {
	rig.Run(t, rig.Dialects, func(t *testing.T, g *rig.Gateway) {
		owner, server := g.ConnectTo(rig.Classic), g.Subscribe(g.Queue("q"))
		replyTo := ask(owner, server, g.Queue("q"), tempQueue)
		server.Send(replyTo, "waits")
		server.Send(replyTo, "expired", "expires:1000")
		server.Send(replyTo, "urgent", "priority:9")
		server.Send(replyTo, "mine", "wanted:true")
		expectLabels(t, owner.Browse(tempQueue), "urgent", "waits", "mine")
		owner.Subscribe(tempQueue, "selector:wanted").Take("mine")

		sub := owner.Subscribe(tempQueue, individual)
		sub.Expect("urgent", "waits")[0].Nack()
		sub.Take("urgent#2").Ack()
		sub.Unsubscribe()
		owner.Subscribe(tempQueue).ExpectOnly("waits#2")
	})
}

func TestATemporaryDestinationHasDeadLetters(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		for _, own := range []string{tempQueue, tempTopic} {
			sub := g.Subscribe(own, individual)
			sub.Send(own, "a")
			sub.Take("a").Nack("requeue:false")
			sub.Disconnect()
			g.ExpectQueue("/queue/DLQ.temporary", "a")
		}
	})
}

func TestATemporaryTopicIsATopic(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		c := g.Connect()
		c.Send(tempTopic, "unheard")
		first, second := c.Subscribe(tempTopic), c.Subscribe(tempTopic)
		c.Send(tempQueue, "of the queue with that name")
		c.Send(tempTopic, "a")
		first.ExpectOnly("a")
		second.Expect("a", rig.Marker)
	})
}

func TestOnlyItsCreatorConsumesFromATemporaryDestination(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		server, everything := g.Subscribe(g.Queue("q")), g.Subscribe("/topic/>")
		for _, own := range []string{tempQueue, tempTopic} {
			owner, namesake := g.Subscribe(own), g.Subscribe(own)
			replyTo := ask(owner.Client, server, g.Queue("q"), own)
			for _, headers := range [][]string{nil, {"browser:true"}, sharedDurable} {
				refuseSubscribe(g.Connect(), "temp", replyTo, headers...)
			}
			refuseSubscribe(g.Connect(), "temp", g.Queue("other")+","+replyTo)
			server.Send(replyTo, "private")
			owner.ExpectOnly("private")
			namesake.ExpectOnly()
		}
		server.Mark(g.Topic("t"))
		everything.Take(rig.Marker)
		refuseSubscribe(g.Connect(), "temp", tempTopic, sharedDurable...)
	})
}

func TestAQueueWildcardDoesNotReachATemporaryQueue(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		owner := g.Connect()
		owner.Send(tempQueue, "private")
		everything := g.Subscribe("/queue/>")
		owner.Mark(g.Queue("q"))
		everything.Take(rig.Marker)
		owner.Subscribe(tempQueue).ExpectOnly("private")
	})
}

func TestATemporaryDestinationEndsWithItsConnection(t *testing.T) {
	rig.Run(t, rig.Dialects, func(t *testing.T, g *rig.Gateway) {
		for _, c := range []struct {
			own string
			end func(*rig.Client)
		}{
			{tempQueue, (*rig.Client).Disconnect},
			{tempTopic, (*rig.Client).Drop},
			{tempQueue, func(*rig.Client) { g.Restart() }},
		} {
			owner, server := g.Connect(), g.Subscribe(g.Queue("q"))
			replyTo := ask(owner, server, g.Queue("q"), c.own)
			server.Disconnect()
			c.end(owner)

			successor := g.Subscribe(c.own)
			g.Connect().ExpectRefusal("temp", "SEND", "destination:"+replyTo)
			g.ConnectTo(rig.Rabbit).Send(replyTo, "confirmed and dropped")
			unconfirmed := g.Connect()
			unconfirmed.Post(replyTo, "dropped")
			unconfirmed.Sync()
			successor.ExpectOnly()
		}
	})
}

// A server must not be stuck for ever on the request of a client that has gone.
func TestATransactionCommitsThoughItsRequesterHasGone(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		requester, server := g.Connect(), g.Subscribe(g.Queue("q"), individual)
		requester.Send(g.Queue("q"), "request", "reply-to:"+tempQueue)
		request, tx := server.Take("request"), server.Begin()
		server.Send(request.Headers["reply-to"], "reply", tx)
		server.Send(g.Queue("q"), "result", tx)
		request.Ack(tx)
		requester.Disconnect()
		server.Do("COMMIT", tx)
		server.Take("result")
		server.Disconnect()
		g.ExpectQueue(g.Queue("q"), "result#2")
	})
}

func TestTemporaryDestinationsNeedNoDeclaration(t *testing.T) {
	onEmbedded(t, "auto_create: false", func(t *testing.T, g *rig.Gateway) {
		g.Subscribe(tempQueue).ExpectOnly()
		g.Subscribe(tempTopic).ExpectOnly()
	})
}

func TestAConnectionMayUseATemporaryQueueForEachRequest(t *testing.T) {
	onEmbedded(t, "limits: {max_subscriptions: 5}", func(t *testing.T, g *rig.Gateway) {
		requester, server := g.Connect(), g.Subscribe(g.Queue("q"))
		for _, n := range numbered(20) {
			replies := requester.Subscribe(tempQueue + n)
			server.Send(ask(requester, server, g.Queue("q"), tempQueue+n), "reply")
			replies.Take("reply")
			replies.Unsubscribe()
		}
	})
}
