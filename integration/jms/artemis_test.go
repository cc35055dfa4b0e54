//go:build integration && linux

package jms

import (
	"strings"
	"testing"

	"jmsgate/integration/internal/peer"
	"jmsgate/integration/jms/internal/qpid"
)

// artemisDiffers has part of the name of each case that Artemis fails, and what it does instead.
var artemisDiffers = map[string]string{
	"wrongPasswordIsASecurityError":          "as set up here, it accepts any login",
	"throwingListenerSeesTheRedelivery":      "it does not count a release",
	"queueAndTopicOfOneNameAreApart":         "it refuses the queue's consumer",
	"expiredMessageIsNotDelivered":           "its browser shows an expired message",
	"publishFansOutAtCommit":                 "it fans out at the send, which the specification allows",
	"durableKindsShareTheirNames":            "it does not refuse the other kind",
	"unsubscribeIsRefusedWhile":              "it does not refuse when the consumer is on another connection",
	"endsWithDeleteOrItsConnection":          "it accepts a send to a temporary destination that has ended",
	"topicTakesNoDurableSubscription":        "it accepts it, which the specification allows",
	"reachesTheEndAtAnyPrefetch":             "under load, its browse sometimes ends early",
	"lostConnectionRedelivers":               "under load, it sometimes does not count the delivery",
	"othersCannotConsumeItByItsName":         "it accepts the consumer",
	"selectsOnIdsThatAreNotStringsOnTheWire": "it does not match the id as Qpid JMS spells it",

	"evaluates() > a / 2 = 3,":            "it divides as double",
	"evaluates() > a / 0 = 1,":            "it divides as double",
	"evaluates() > NOT a = 1,":            "its NOT binds tighter than =",
	"evaluates() > a <> 'x',":             "values of unlike types are unequal",
	"evaluates() > a NOT LIKE 'x',":       "a number is NOT LIKE a pattern",
	"evaluates() > größe":                 "it refuses a name that is not ASCII",
	"refuses() > a = 1 /* comment */":     "it allows comments",
	"refuses() > a = 9223372036854775808": "it allows a number beyond long",
	"refuses() > a LIKE 'x!' ESCAPE '!'":  "it allows an escape at the end",
}

func knownDifference(name string) string {
	for part, difference := range artemisDiffers {
		if strings.Contains(name, part) {
			return difference
		}
	}
	return ""
}

// TestSuiteOnArtemis checks the suite itself, on a provider that shares no code with it or with jmsgate.
func TestSuiteOnArtemis(t *testing.T) {
	if !*all {
		t.Skip("it tests the suite, not the gateway; run it with -all")
	}
	node, err := peer.Artemis.Start(t.Context(), peer.Options{Light: true, Schemes: []string{peer.AMQP}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := node.Stop(); err != nil {
			t.Error(err)
		}
	})
	artemis := server{
		settings: map[string]string{"url": node.URL(peer.AMQP), "user": "guest", "password": "guest", "prefix": "suite."},
		crash: func() {
			if err := node.Restart(t.Context()); err != nil {
				t.Fatal(err)
			}
		},
	}
	failures := runSuite(t, compile(t, qpid.Jakarta), artemis, "--exclude-tag=jmsgate")
	for name, trace := range failures {
		if difference := knownDifference(name); difference != "" {
			t.Logf("%s: %s", name, difference)
		} else {
			t.Errorf("%s\n%s", name, trace)
		}
	}
}
