//go:build linux && integration

package main

import (
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestEachVisitAndGaugeWorks(t *testing.T) {
	s, err := start(t.Context(), rig.Build(t), "{type: embedded}")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.node.Stop() })
	for kind := range visits {
		if err := s.visit(t.Context(), kind); err != nil {
			t.Errorf("%s: %v", kind, err)
		}
	}
	r, err := s.read(t.Context())
	for i, gauge := range gauges {
		if err != nil || r[i] <= 0 {
			t.Errorf("%s: %v, %v", gauge.title, r[i], err)
		}
	}
}
