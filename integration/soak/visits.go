//go:build linux

package main

import (
	"fmt"
	"net/http"

	"github.com/Azure/go-amqp"

	"jmsgate/gateway/bench"
	"jmsgate/gateway/stomp/frame"
	"jmsgate/integration/internal/peer"
)

// visits are the kinds of client. None leaves a message or a subscription that the gateway must keep.
var visits = map[string]func(*guest){
	"steady": func(g *guest) { g.load("/queue/soak.steady", bench.Options{Count: 500, Consumers: 2}) },
	"large":  func(g *guest) { g.load("/queue/soak.large", bench.Options{Count: 2, BodySize: 100 << 10}) },
	"groups": func(g *guest) { g.load(g.queue, bench.Options{Count: 20, Consumers: 2, Groups: 5}) },
	"topic":  func(g *guest) { g.load(g.topic, bench.Options{Count: 20, Consumers: 3, Selectors: true}) },
	"temporary": func(g *guest) {
		g.connect(peer.WebSocket)
		g.subscribe("/temp-queue/replies")
		g.send("/temp-queue/replies")
		g.send("/temp-queue/replies")
		g.consume()
	},
	"selector": func(g *guest) {
		g.connect(peer.TLS)
		g.send(g.queue, "n:1", "expires:1")
		g.send(g.queue, "n:7", "priority:9", g.name+":a name of its own")
		g.subscribe(g.queue, fmt.Sprintf("selector:n BETWEEN 5 AND 9 OR who LIKE '%s%%'", g.name))
		g.consume()
		g.leave()
	},
	"transaction": func(g *guest) {
		g.connect(peer.STOMP)
		g.subscribe(g.queue)
		for _, end := range []frame.Command{frame.Abort, frame.Commit} {
			g.do(frame.Begin, nil, "transaction:t")
			g.send(g.queue, "transaction:t")
			g.do(end, nil, "transaction:t")
		}
		g.do(frame.Begin, nil, "transaction:t")
		g.consume("transaction:t")
		g.do(frame.Commit, nil, "transaction:t")
		g.do(frame.Begin, nil, "transaction:open")
		g.send(g.queue, "transaction:open")
	},
	"delay": func(g *guest) {
		g.connect(peer.STOMP)
		g.subscribe(g.queue)
		g.send(g.queue, "delivery-delay:100")
		g.consume()
		g.leave()
	},
	"nack": func(g *guest) {
		g.connect(peer.WebSocket)
		g.send(g.queue)
		g.subscribe(g.queue)
		g.do(frame.Nack, nil, g.take())
		g.do(frame.Nack, nil, g.take(), "requeue:false")
		g.subscribe("/queue/DLQ." + g.name)
		g.consume()
		g.leave()
	},
	"durable": func(g *guest) {
		name := "subscription-name:" + g.name
		g.connect(peer.STOMP, "client-id:"+g.name)
		g.subscribe(g.topic+".>", name, "durable:true")
		g.leave()
		g.connect(peer.STOMP, "client-id:"+g.name)
		g.send(g.topic + ".a")
		g.send(g.topic + ".b")
		g.subscribe(g.topic+".>", name, "durable:true")
		g.consume()
		g.do(frame.Unsubscribe, nil, "id:"+g.topic+".>", name)
		g.leave()
	},
	"crash": func(g *guest) {
		g.connect(peer.TLS)
		g.send(g.queue)
		g.subscribe(g.topic, "subscription-name:"+g.name, "shared:true")
		g.subscribe(g.queue, "exclusive:true")
		g.take()
		g.connect(peer.STOMP)
		g.subscribe(g.queue)
		g.consume()
	},
	"admin": func(g *guest) {
		queue := "?destination=" + g.queue
		g.ask(http.MethodPost, "/messages"+queue, `{"body": "hello"}`)
		for _, path := range []string{"/messages" + queue, "/destination" + queue, "/export" + queue, "/destinations?limit=10", "/connections"} {
			g.ask(http.MethodGet, path, "")
		}
		g.ask(http.MethodPost, "/purge"+queue, "")
		g.ask(http.MethodDelete, "/destination"+queue, "")
	},
	"amqp": func(g *guest) { g.try(g.echoOverAMQP) },
}

func (g *guest) load(destination string, o bench.Options) {
	o.URL, o.Destination, o.Timeout = g.node.URL(peer.STOMP), destination, patience
	o.Persistent, o.Receipts, o.Ack = true, 100, "client-individual"
	_, g.err = bench.Run(g.ctx, o)
}

// echoOverAMQP sends a message through a temporary queue.
func (g *guest) echoOverAMQP() error {
	conn, err := amqp.Dial(g.ctx, g.node.URL(peer.AMQP), nil)
	if err != nil {
		return err
	}
	defer conn.Close()
	session, err := conn.NewSession(g.ctx, nil)
	if err != nil {
		return err
	}
	receiver, err := session.NewReceiver(g.ctx, "", &amqp.ReceiverOptions{DynamicAddress: true})
	if err != nil {
		return err
	}
	sender, err := session.NewSender(g.ctx, receiver.Address(), nil)
	if err != nil {
		return err
	}
	if err := sender.Send(g.ctx, amqp.NewMessage([]byte(g.name)), nil); err != nil {
		return err
	}
	message, err := receiver.Receive(g.ctx, nil)
	if err != nil {
		return err
	}
	return receiver.AcceptMessage(g.ctx, message)
}
