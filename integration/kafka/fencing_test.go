//go:build integration && linux

package kafka_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/adaptertest"
	"jmsgate/semantics"
)

const (
	moverPrefix = "JMSGATE_TEST_MOVER_PREFIX"
	toMove      = 300
)

// move hands messages from one queue to another, a transaction each, until that fails.
func move(r *adaptertest.Rig, from *adaptertest.Claim, moved func()) error {
	to := r.Store("to")
	for _, e := range from.All() {
		if err := r.Try(&semantics.Batch{Sends: adaptertest.Sends([]*semantics.Message{e.Message}, to), Acks: from.Acks(e), Atomic: true}); err != nil {
			return err
		}
		moved()
	}
	return nil
}

// The gateway that is paused in mid-work is this test again, in a process of its own.
func TestPausedOwnerIsFenced(t *testing.T) {
	t.Parallel()
	o := options(t, node)
	if prefix := os.Getenv(moverPrefix); prefix != "" {
		o.Prefix = prefix
		r := adaptertest.NewRig(t, opener(o))
		from := r.Claim("from")
		if move(r, from, func() { fmt.Println("moved") }) == nil {
			t.Fatal("every move was confirmed")
		}
		t.Log(<-from.Watch.Ended)
		r.Claim("another").Expect()
		return
	}
	r, messages := adaptertest.NewRig(t, opener(o)), adaptertest.Messages("m", toMove, 100)
	r.Send(r.Store("from"), messages...)
	r.Close()
	mover := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	mover.Env = append(os.Environ(), moverPrefix+"="+o.Prefix, "JMSGATE_KAFKA="+node.Address)
	output := bufio.NewReader(must(mover.StdoutPipe()))
	r.Must(mover.Start())
	for count := 0; count < 10; {
		count += strings.Count(must(output.ReadString('\n')), "moved")
	}
	r.Must(mover.Process.Signal(syscall.SIGSTOP))

	began := time.Now()
	r.Reopen()
	from := r.Claim("from")
	t.Logf("took over in %s", time.Since(began))
	r.Must(mover.Process.Signal(syscall.SIGCONT))
	r.Must(move(r, from, func() {}))
	if rest, _ := output.ReadString(0); mover.Wait() != nil {
		t.Errorf("the deposed gateway failed:\n%s", rest)
	}
	r.Claim("to").Expect(messages...)

	judge := client(t, node, kgo.ConsumeTopics(o.Prefix+"queue.to"), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	for i := 0; i < toMove; {
		for _, record := range judge.PollFetches(t.Context()).Records() {
			if string(record.Value) != string(messages[i].Body()) {
				t.Fatalf("committed record %d is not message %d", i, i)
			}
			i++
		}
	}
}
