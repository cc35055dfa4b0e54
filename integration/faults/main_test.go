// Package faults checks the gateway's promises while things break: a backend that
// fails, a power cut, and, under the build tag integration, kill -9.
package faults

import (
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }
