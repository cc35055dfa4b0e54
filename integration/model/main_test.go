// Package model plays random programs against a gateway and against a plain
// reference model of the JMS rules, and compares every delivery.
//
// The seed is fixed. To explore: go test ./integration/model -rapid.seed=0 -rapid.checks=5000
package model

import (
	"flag"
	"log"
	"testing"

	"go.uber.org/goleak"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, and so wins.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "250", "rapid.steps": "150", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	goleak.VerifyTestMain(m)
}

func TestTheGatewayAgreesWithTheModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			w := newWorld(t)
			t.Repeat(w.actions())
			w.drain(t)
		})
	})
}
