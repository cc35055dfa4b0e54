package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

// trial crashes something under load, again and again on the same data, and then
// accounts for every message.
type trial struct {
	rounds int
	// longestRound is the most receipts that come before a crash.
	longestRound int
	promises     promises
	// crash breaks something while clients are at work. It calls freeze unless all that
	// they hear from then on is still true.
	crash func(freeze func())
	// recover makes the gateway serve again, once those clients have gone.
	recover func()
}

// trialConfig keeps the load's own lost connections from making dead letters or retries that wait.
const trialConfig = `destinations:` + trialRules

const trialRules = `
  - {match: '/queue/>', max_deliveries: 1000000, redelivery_delay: 0}
  - {match: '/topic/>', max_deliveries: 1000000, redelivery_delay: 0}`

func newLoad(g *rig.Gateway, kept promises) load {
	l := load{g, &ledger{promises: kept, fates: map[key]*fate{}}}
	for _, p := range []place{consumed, hoarded} {
		destination, subscription := l.address(p)
		g.Subscribe(destination, subscription...).Disconnect()
	}
	return l
}

func (tr trial) run(t *testing.T, g *rig.Gateway) {
	l := newLoad(g, tr.promises)
	var rounds, starts []time.Duration
	for round := range tr.rounds {
		began := time.Now()
		// Some rounds may end before all clients are at work, and the others show that all get to.
		if err := tr.round(t.Context(), l, round%2 == 1); err != nil {
			t.Fatalf("round %d: %v", round, err)
		}
		crashed := time.Now()
		tr.recover()
		rounds, starts = append(rounds, crashed.Sub(began)), append(starts, time.Since(crashed))
	}
	t.Logf("the longest round took %v, and the longest start %v", slices.Max(rounds), slices.Max(starts))
	l.account(t)
}

// account follows the last round.
func (l load) account(t *testing.T) {
	l.ledger.audit(l.takeEverything())
	if faults := l.ledger.faults; len(faults) > 0 {
		t.Errorf("%d broken promises; the first: %q", len(faults), faults[:min(10, len(faults))])
	}
	for _, p := range []place{plain, delayed, consumed, work} {
		sends, acks := l.ledger.confirmed(p)
		if t.Logf("%s: %d sends and %d acknowledgements confirmed", p, sends, acks); sends == 0 || acks == 0 {
			t.Errorf("the load did not exercise %s", p)
		}
	}
}

func (tr trial) round(ctx context.Context, l load, fromEveryone bool) error {
	ctx, cancel := context.WithCancel(ctx)
	var working sync.WaitGroup
	defer working.Wait()
	defer cancel()

	enough := l.ledger.beginRound(1+rand.IntN(tr.longestRound), fromEveryone)
	workers := append(l.thoseWhoSend(), l.thoseWhoOnlyConsume()...)
	ended := make(chan error, len(workers))
	for _, work := range workers {
		socket := l.gateway.Socket()
		working.Go(func() { ended <- run(ctx, socket, work) })
	}
	err := l.await(enough, ended)
	if err == nil {
		tr.crash(l.ledger.freeze)
	}
	return err
}

func (l load) await(enough <-chan struct{}, ended <-chan error) error {
	select {
	case <-enough:
		return nil
	case err := <-ended:
		return fmt.Errorf("a client lost its connection: %w", err)
	case <-time.After(l.gateway.Patience):
		return l.ledger.stall()
	}
}

// takeEverything empties each place up to a marker.
func (l load) takeEverything() map[key]bool {
	l.ledger.beginRound(0, false)
	found := map[key]bool{}
	// One marker serves both subscriptions of the topic.
	c := l.gateway.Connect()
	c.Mark(l.gateway.Topic("news"))
	c.Mark(l.gateway.Queue(string(delayed)), fmt.Sprint("delivery-delay:", longestDelay.Milliseconds()))
	for _, p := range []place{plain, work, left, right} {
		c.Mark(l.gateway.Queue(string(p)))
	}
	for _, p := range []place{plain, work, left, right, consumed, hoarded, delayed} {
		destination, subscription := l.address(p)
		sub, reading := c.Subscribe(destination, subscription...), newReading(p)
		// A delayed message or a journal entry whose move failed is put off, and so can come after the marker.
		late := p == delayed || (p == left || p == right) && !l.ledger.promises.noRepeats
		for marked := false; !marked || late && l.ledger.owes(p, found); {
			m := sub.Next()
			if m.Body == rig.Marker {
				marked = true
				continue
			}
			k, _ := l.ledger.receive(reading, delivery{m.Body, m.Headers["message-id"], m.Headers["redelivered"] == "true"})
			found[k] = true
		}
	}
	return found
}
