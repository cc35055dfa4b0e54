//go:build integration

package behaviour

import (
	"slices"
	"testing"

	"jmsgate/integration/internal/rig"
)

// A green run under this tag must have met both brokers, with one gateway and with a fleet.
func TestTheSuiteRunsOnEachBackend(t *testing.T) {
	var names []string
	for _, backend := range rig.Backends() {
		names = append(names, backend.String())
	}
	if want := []string{"embedded", "kafka", "rabbitmq", "fleet-on-kafka", "fleet-on-rabbitmq"}; !slices.Equal(names, want) {
		t.Errorf("it runs on %q, want %q", names, want)
	}
}
