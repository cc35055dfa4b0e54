//go:build integration

package faults

import (
	"cmp"
	"flag"
	"testing"

	"jmsgate/integration/internal/rig"
)

var killRounds = flag.Int("kill-rounds", 0, "rounds of kill -9 in each trial; 0 is the few that CI has time for")

// journalPromises are those of RabbitMQ, and of a transaction that spans backends.
var journalPromises = promises{}

// killTrials has the rounds and the promises of each backend of the rig.
var killTrials = map[string]trial{
	"embedded": {rounds: 20, longestRound: 20_000, promises: atomicPromises},
	"kafka":    {rounds: 6, longestRound: 10_000, promises: atomicPromises},
	"rabbitmq": {rounds: 10, longestRound: 10_000, promises: journalPromises},
}

func (tr trial) killGateway(t *testing.T, config string, backends ...rig.Backend) {
	gateway := rig.StartProcess(t, config, backends...)
	tr.rounds, tr.crash, tr.recover = cmp.Or(*killRounds, tr.rounds), func(func()) { gateway.Kill() }, gateway.Start
	tr.run(t, gateway.Gateway)
}

func TestKillingTheGatewayUnderLoad(t *testing.T) {
	for _, backend := range rig.Backends() {
		t.Run(backend.Name, func(t *testing.T) {
			tr, known := killTrials[backend.Name]
			if !known {
				t.Fatal("add this backend to killTrials")
			}
			t.Parallel()
			tr.killGateway(t, trialConfig, backend)
		})
	}
}

// Each transaction takes from Kafka, and sends to RabbitMQ and to the embedded backend.
func TestKillingTheGatewayUnderTransactionsThatSpanBackends(t *testing.T) {
	const config = `destinations:
  - {match: /queue/@.left, backend: rabbitmq}
  - {match: /queue/@.right, backend: embedded}` + trialRules
	trial{rounds: 4, longestRound: 10_000, promises: journalPromises}.killGateway(t, config, rig.Kafka, rig.RabbitMQ, rig.Embedded)
}
