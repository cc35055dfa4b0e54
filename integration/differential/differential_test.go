//go:build integration && linux

// Package differential plays the conversations of testdata against ActiveMQ Classic,
// Artemis, RabbitMQ's STOMP plugin and jmsgate, and compares what the clients see.
package differential

import (
	"flag"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	patience = flag.Duration("patience", 30*time.Second, "how long a frame may take; no passing run waits for it")
	record   = flag.Bool("record", false, "log every frame that the clients saw")
)

const (
	// atOnce conversations run against each broker. They mostly wait, so t.Parallel's
	// one for each core would be too few.
	atOnce = 8
	// patienceForFailure is for a conversation that is meant to go wrong.
	patienceForFailure = 3 * time.Second
)

func TestClientsSeeTheSame(t *testing.T) {
	common, conversations := readScripts(t)
	var all sync.WaitGroup
	for broker := range brokers {
		all.Go(func() {
			t.Run(broker, func(t *testing.T) { playAll(t, &judge{broker: broker, common: common}, conversations) })
		})
	}
	all.Wait()
}

func readScripts(t *testing.T) (common []*line, conversations []*conversation) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no scripts: %v", err)
	}
	for _, path := range paths {
		s, err := readScript(path)
		if err != nil {
			t.Fatal(err)
		}
		common, conversations = append(common, s.preamble.rules...), append(conversations, s.conversations...)
	}
	return common, conversations
}

func playAll(t *testing.T, j *judge, conversations []*conversation) {
	addresses := startServers(t, j.broker)
	conversations = slices.DeleteFunc(slices.Clone(conversations), func(c *conversation) bool { return !c.concerns(j.broker) })
	var all sync.WaitGroup
	var played atomic.Int64
	room := make(chan struct{}, atOnce)
	for _, c := range conversations {
		room <- struct{}{}
		all.Go(func() {
			t.Run(c.name, func(t *testing.T) {
				played.Add(1)
				playOnEachSide(t, j, c, addresses)
			})
			<-room
		})
	}
	all.Wait()
	if !t.Failed() && int(played.Load()) == len(conversations) { // -run may have left some out
		refuseStale(t, j, j.common)
	}
}

func playOnEachSide(t *testing.T, j *judge, c *conversation, addresses map[string]string) {
	var real, dialect, plain outcome
	conflicts := slices.Contains(c.needsDialect, j.broker)
	plainPatience := *patience
	if conflicts {
		plainPatience = patienceForFailure
	}
	var all sync.WaitGroup
	all.Go(func() { real = play(c, j.broker, realBroker, addresses[realBroker], *patience) })
	all.Go(func() { dialect = play(c, j.broker, withDialect, addresses[withDialect], *patience) })
	all.Go(func() { plain = play(c, j.broker, noDialect, addresses[noDialect], plainPatience) })
	all.Wait()
	// The brokers have races of their own: Artemis may repeat what it has just acknowledged
	// by itself. So they get further tries. jmsgate gets one.
	for range 2 {
		if real.err != nil || dialect.err == nil && len(j.compare(c, dialect.side, real.seen, dialect.seen)) > 0 {
			real = play(c, j.broker, realBroker, addresses[realBroker], *patience)
		}
	}
	if *record {
		t.Logf("%v%v%v", real, dialect, plain)
	}
	if real.err != nil {
		t.Fatalf("%s: %v", real.side, real.err)
	}
	refuseUnlisted(t, j, c, real, dialect)
	if !conflicts {
		refuseUnlisted(t, j, c, real, plain)
	} else if plain.err == nil {
		t.Error("the script says that it needs a dialect, but it runs with none")
	}
	if !t.Failed() {
		refuseStale(t, j, c.rules)
	}
}

func refuseUnlisted(t *testing.T, j *judge, c *conversation, real, ours outcome) {
	if ours.err != nil {
		t.Errorf("%s: %v", ours.side, ours.err)
		return
	}
	for _, difference := range j.compare(c, ours.side, real.seen, ours.seen) {
		t.Errorf("%s: unlisted: %s", ours.side, difference)
	}
}

func refuseStale(t *testing.T, j *judge, rules []*line) {
	for _, rule := range j.stale(rules) {
		t.Errorf("no longer occurs: %v", rule)
	}
}
