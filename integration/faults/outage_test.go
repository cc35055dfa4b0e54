//go:build integration

package faults

import (
	"cmp"
	"context"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
	"time"

	"jmsgate/integration/internal/kafkanode"
	"jmsgate/integration/internal/rabbitnode"
	"jmsgate/integration/internal/rig"
)

// outage is a trial that kills the broker and keeps the gateway.
type outage struct {
	backend       rig.Backend
	promises      promises
	kill, restart func()
}

func (o outage) run(t *testing.T) {
	// The timeout bounds a start too, and a new Kafka is slow to serve its first transaction.
	rig.Start(t, "", o.backend).Stop()
	g := rig.Start(t, trialConfig, o.backend.With("send_timeout: 5s"))
	idle := []*rig.Subscription{g.Subscribe(g.Queue("idle")), g.Subscribe(g.Topic("idle"), durable...)}
	g.Connect().Send(g.Queue("probe"), "before")
	l := newLoad(g, o.promises)
	o.rounds(t, l)
	for _, sub := range idle {
		sub.ExpectOnly()
	}
	l.account(t)
}

func (o outage) rounds(t *testing.T, l load) {
	ctx, cancel := context.WithCancel(t.Context())
	var working sync.WaitGroup
	defer working.Wait()
	defer cancel()

	consumers := l.thoseWhoOnlyConsume()
	ended := make(chan error, len(consumers))
	for _, work := range consumers {
		socket := l.gateway.Socket()
		working.Go(func() { ended <- run(ctx, socket, work) })
	}
	for _, work := range l.thoseWhoSend() {
		working.Go(func() { l.runAgainAndAgain(ctx, work) })
	}
	for round := 0; ; round++ {
		began := time.Now()
		if err := l.await(l.ledger.beginRound(2000+rand.IntN(4000), true), ended); err != nil {
			t.Fatalf("after %d kills: %v", round, err)
		}
		if t.Logf("after %d kills, the load was back and had its receipts within %v", round, time.Since(began)); round == cmp.Or(*killRounds, 3) {
			return
		}
		// Every other outage is as short as can be, so that some sends wait it out.
		if o.kill(); round%2 == 0 {
			expectSendsToFail(l.gateway, round)
		}
		o.restart()
	}
}

// runAgainAndAgain reconnects a client that a failed send has cost its connection.
func (l load) runAgainAndAgain(ctx context.Context, work worker) {
	for pace := time.Tick(100 * time.Millisecond); ctx.Err() == nil; <-pace {
		_ = run(ctx, l.gateway.Socket(), work) // the ledger knows what was confirmed
	}
}

// expectSendsToFail shows that the wait is bounded, since the broker stays down until it returns.
func expectSendsToFail(g *rig.Gateway, round int) {
	var senders []*rig.Client
	for _, headers := range [][]string{
		{"destination:" + g.Queue("probe")},
		{"destination:" + g.Queue("probe"), "delivery-delay:1000"},
		{"destination:" + g.Topic("probe")},
		{"destination:" + g.Queue("new"+strconv.Itoa(round))},
	} {
		c := g.Connect()
		c.Write("SEND", "", append(headers, "receipt:r")...)
		c.Flush()
		senders = append(senders, c)
	}
	for _, c := range senders {
		c.ExpectError("backend " + g.Backend.Name).Has("receipt-id:r")
	}
}

func TestKillingKafkaUnderLoad(t *testing.T) {
	t.Parallel()
	node, err := kafkanode.Start(t.Context(), kafkanode.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, node.Stop()) })
	// A message whose commit was cut short comes back once its fate is known, which may be after later ones.
	kept := promises{acksHold: true, noRepeats: true}
	outage{rig.KafkaAt(node.Address), kept, node.Kill, func() { must(t, node.Restart(t.Context())) }}.run(t)
}

func TestKillingRabbitMQUnderLoad(t *testing.T) {
	t.Parallel()
	node, err := rabbitnode.Start(t.Context(), rabbitnode.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, node.Stop()) })
	outage{rig.RabbitMQAt(node.URL), journalPromises, node.Kill, func() { must(t, node.Restart(t.Context())) }}.run(t)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
