//go:build integration

package faults

import (
	"flag"
	"testing"

	"jmsgate/integration/internal/rig"
)

var killRounds = flag.Int("kill-rounds", 0, "rounds of kill -9 on each backend; 0 is that backend's own number")

// killTrials has the rounds and the promises of each backend of the rig.
var killTrials = map[string]trial{
	"embedded": {rounds: 50, longestRound: 20_000, promises: atomicPromises},
}

func TestKillingTheGatewayUnderLoad(t *testing.T) {
	for _, backend := range rig.Backends() {
		t.Run(backend.Name, func(t *testing.T) {
			tr, known := killTrials[backend.Name]
			if !known {
				t.Fatal("add this backend to killTrials")
			}
			if *killRounds > 0 {
				tr.rounds = *killRounds
			}
			gateway := rig.StartProcess(t, trialConfig, backend)
			tr.crash, tr.recover = func(func()) { gateway.Kill() }, gateway.Start
			tr.run(t, gateway.Gateway)
		})
	}
}
