// Package behaviour is the one STOMP behaviour suite. Each case runs on every backend
// of the rig, so it assumes nothing about timing: a marker or a receipt proves an absence.
//
// A delivery is written as its body and, if it is not the first, # and its count.
package behaviour

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	individual = "ack:client-individual"
	cumulative = "ack:client"
)

var versions = []string{"1.0", "1.1", "1.2"}

// policy is a config that gives every destination some settings.
func policy(settings string) string {
	return fmt.Sprintf("destinations: [{match: '/queue/>', %s}, {match: '/topic/>', %[1]s}]\n", settings)
}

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
		t.Errorf("got %q, want %q", got, want)
	}
}

// expectShared checks that consumers with a prefetch of 1 take turns at the
// messages, and that none comes twice.
func expectShared(t *testing.T, consumers []*rig.Subscription, labels []string) {
	t.Helper()
	var got []string
	for range len(labels) / len(consumers) {
		var held []*rig.Frame
		for _, consumer := range consumers {
			held = append(held, consumer.Next())
		}
		for _, m := range held {
			m.Ack()
		}
		got = append(got, rig.Labels(held)...)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(labels))) {
		t.Errorf("got %q, want each of %q once", got, labels)
	}
}
