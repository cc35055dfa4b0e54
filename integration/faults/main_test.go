// Package faults checks the gateway's promises while things break: a backend that
// fails, a power cut, and, under the build tag integration, kill -9 of the gateway and of a broker.
package faults

import (
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
