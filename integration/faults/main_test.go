// Package faults checks the gateway's promises while things break: a backend that
// fails, a power cut, and, under the build tag integration, kill -9.
package faults

import (
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
