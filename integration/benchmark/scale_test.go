//go:build linux && integration

package main

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// The benchmark reports what it costs. Here it only has to work.
func TestManyQueuesOutlastARestart(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "jmsgate")
	if output, err := exec.Command("go", "build", "-o", binary, "jmsgate/cmd/jmsgate").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	p := mustPlan(t, "-servers", "jmsgate", "-workloads", "queues", "-jmsgate", binary)
	p.logs = t.TempDir()
	if o := runTrial(t.Context(), p, p.servers[0], p.trials[0]); o.err != nil {
		t.Error(o.err)
	}
}
