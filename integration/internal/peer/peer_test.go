//go:build linux

package peer

import (
	"context"
	"strings"
	"testing"
)

func TestFailedStartStopsWhatWasStarted(t *testing.T) {
	var first *process
	broken := Broker{Name: "broken", Launch: func(_ context.Context, n *Node) (err error) {
		if first, err = n.spawn(nil, "sleep", "600"); err != nil {
			return err
		}
		return n.SpawnServer(nil, "sh", "-c", "echo last words")
	}}
	_, err := broken.Start(t.Context(), Options{})
	if err == nil || !strings.Contains(err.Error(), "exited while starting:\nlast words") {
		t.Fatalf("got %v", err)
	}
	select {
	case <-first.exited:
	default:
		t.Error("the first process still runs")
	}
}
