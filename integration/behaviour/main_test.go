// Package behaviour is the one STOMP behaviour suite. Each case runs on every backend
// of the rig, and on fleets of three with its clients spread over them. So it assumes
// nothing about timing: a marker or a receipt proves an absence.
//
// A delivery is written as its body and, if it is not the first, # and its count.
package behaviour

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

func TestMain(m *testing.M) {
	rig.Add(rig.Fleets()...)
	rig.RunAtOnce(4)
	rig.Main(m)
}

const (
	individual = "ack:client-individual"
	cumulative = "ack:client"
)

var versions = []string{"1.0", "1.1", "1.2"}

func numbered(count int) []string {
	bodies := make([]string, count)
	for i := range bodies {
		bodies[i] = strconv.Itoa(i)
	}
	return bodies
}

func epochMillis(t time.Time) string { return strconv.FormatInt(t.UnixMilli(), 10) }

func expectLabels(t *testing.T, messages []*rig.Frame, want ...string) {
	t.Helper()
	if got := rig.Labels(messages); !slices.Equal(got, want) {
		t.Errorf("got %d: %.20q, want %d: %.20q", len(got), got[:min(len(got), 50)], len(want), want[:min(len(want), 50)])
	}
}

// expectShared checks that consumers with a prefetch of 1 take turns at the
// messages, and that none comes twice.
func expectShared(t *testing.T, consumers []*rig.Subscription, labels []string) {
	t.Helper()
	var got []*rig.Frame
	for range len(labels) / len(consumers) {
		var held []*rig.Frame
		for _, consumer := range consumers {
			held = append(held, consumer.Next())
		}
		for _, m := range held {
			m.Ack()
		}
		got = append(got, held...)
	}
	rig.ExpectInAnyOrder(t, got, labels...)
}

// onEmbedded is rig.Run for a case in which the backend plays no part.
func onEmbedded(t *testing.T, config string, test func(*testing.T, *rig.Gateway)) {
	rig.RunOn(t, []rig.Backend{rig.Embedded}, config, test)
}

func bodiesOf(messages []*rig.Frame) (bodies []string) {
	for _, m := range messages {
		bodies = append(bodies, m.Body)
	}
	return bodies
}

func expectBodies(t *testing.T, messages []*rig.Frame, want ...string) {
	t.Helper()
	if got := bodiesOf(messages); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// takeAny takes messages that have no order among them.
func takeAny(sub *rig.Subscription, count int) (messages []*rig.Frame) {
	for range count {
		messages = append(messages, sub.Next())
	}
	return messages
}
