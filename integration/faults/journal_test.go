package faults

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"jmsgate/integration/internal/rig"
	"jmsgate/semantics"
)

const (
	twoBackends = `
backends: {near: {type: embedded, dir: near}, far: {type: embedded, dir: far}}
default_backend: near
destinations: [{match: '/queue/far.>', backend: far}, {match: '/topic/far.>', backend: far}]
`
	notAtomic = "backends: {" + rig.NotAtomic + ": {type: embedded, dir: data}}"
)

// eachJournal runs a case on each config whose transactions need the journal.
func eachJournal(t *testing.T, test func(t *testing.T, config string)) {
	t.Parallel()
	t.Run("two backends", func(t *testing.T) { test(t, twoBackends) })
	t.Run("not atomic", func(t *testing.T) { test(t, notAtomic) })
}

// settle lets every retry come due.
func settle() {
	<-time.After(2 * time.Minute)
	synctest.Wait()
}

// script numbers the batches from now on. One gets a fault and, from dark on, none is stored.
type script struct {
	faulty, dark int
	fault        rig.Fault
	seen         int
}

const never = 1 << 30

func (s *script) pick(*semantics.Batch) rig.Fault {
	s.seen++
	switch {
	case s.seen > s.dark:
		return rig.FailedUnstored
	case s.seen == s.faulty+1:
		return s.fault
	}
	return rig.NoFault
}

// eachStep runs a case for steps 0, 1 and so on, until one says that its step was not reached.
func eachStep(t *testing.T, config string, test func(t *testing.T, g *rig.InMemory, step int) (reached bool)) {
	for step, reached := 0, true; reached; step++ {
		reached = false
		t.Run(fmt.Sprint("step ", step), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				if reached = test(t, rig.StartInMemory(t, config), step); !reached && step < 2 {
					t.Error("the journal was not used")
				}
			})
		})
	}
}

func eachJournalFault(t *testing.T, test func(t *testing.T, config string, fault rig.Fault)) {
	eachJournal(t, func(t *testing.T, config string) {
		for fault := rig.Refused; fault <= rig.FailedHalfAcked; fault++ {
			t.Run(fault.String(), func(t *testing.T) {
				t.Parallel()
				test(t, config, fault)
			})
		}
	})
}

func cutPower(g *rig.InMemory) {
	synctest.Wait()
	g.CutPower(vfs.CrashCloneCfg{})
	g.Faults.Inject(nil)
}

func TestAJournalledCommitOutlivesAFaultAtEachStep(t *testing.T) {
	eachJournalFault(t, func(t *testing.T, config string, fault rig.Fault) {
		eachStep(t, config, func(t *testing.T, g *rig.InMemory, step int) bool {
			x, s := prepareTransfer(t, g, "result"), &script{faulty: step, fault: fault, dark: never}
			g.Faults.Inject(s.pick)
			promised := x.commit()
			settle()
			g.Faults.Inject(nil)
			x.expectAllOrNothing(promised)
			return s.seen > step
		})
	})
}

// The batch after the fault is still stored, so that of two backends either can be the one that is ahead.
func TestAJournalledCommitOutlivesAPowerCutAtEachStep(t *testing.T) {
	eachJournalFault(t, func(t *testing.T, config string, fault rig.Fault) {
		for _, more := range []int{0, 1} {
			t.Run(fmt.Sprint(more, " more"), func(t *testing.T) {
				eachStep(t, config, func(t *testing.T, g *rig.InMemory, step int) bool {
					x, s := prepareTransfer(t, g, "result"), &script{faulty: step, fault: fault, dark: step + 1 + more}
					g.Faults.Inject(s.pick)
					promised := x.commit()
					cutPower(g)
					g.Start()
					x.expectAllOrNothing(promised)
					return s.seen > step
				})
			})
		}
	})
}

// interrupt leaves a transaction in the journal, with nothing else of it stored.
func (x *transfer) interrupt() {
	x.g.Faults.Inject((&script{dark: 1}).pick)
	if !x.commit() {
		x.t.Error("the client was not told that the transaction is committed")
	}
	cutPower(x.g)
}

func TestAReplayOutlivesAPowerCutAtEachStep(t *testing.T) {
	eachJournal(t, func(t *testing.T, config string) {
		t.Parallel()
		eachStep(t, config, func(t *testing.T, g *rig.InMemory, step int) bool {
			x, s := prepareTransfer(t, g, "result"), &script{dark: step}
			x.interrupt()
			g.Faults.Inject(s.pick)
			if g.TryStart() == nil {
				cutPower(g)
			}
			g.Faults.Inject(nil)
			g.Start()
			x.expectAllOrNothing(true)
			return s.seen > step
		})
	})
}

// Pieces are 512 KiB, and each target has the body once.
var largeBody = strings.Repeat("0123456", 60_000)

func TestAnEntryOfSeveralPiecesIsReplayedWhole(t *testing.T) {
	eachJournal(t, func(t *testing.T, config string) {
		rig.Bubble(t, config, func(t *testing.T, g *rig.InMemory) {
			x := prepareTransfer(t, g, largeBody)
			x.interrupt()
			g.Start()
			if repeats := x.expectAllOrNothing(true); repeats > 0 {
				t.Errorf("%d repeats after one replay of what had not begun", repeats)
			}
		})
	})
}

func TestAnEntryThatLacksPiecesIsNotReplayedAndBlocksNoOther(t *testing.T) {
	eachJournal(t, func(t *testing.T, config string) {
		rig.Bubble(t, config, func(t *testing.T, g *rig.InMemory) {
			x := prepareTransfer(t, g, largeBody)
			g.Faults.Inject((&script{fault: rig.FailedHalfSent, dark: 1}).pick)
			promised := x.commit()
			cutPower(g)
			g.Start()
			if done, _, _ := x.effects(); promised || len(done) > 0 {
				t.Errorf("said to be committed: %t; done: %q", promised, done)
			}
			next := prepareTransfer(t, g, "next")
			next.interrupt()
			g.Start()
			next.expectAllOrNothing(true)
		})
	})
}

func TestAnEntryThatWasRemovedInPartIsNotReplayed(t *testing.T) {
	eachJournal(t, func(t *testing.T, config string) {
		rig.Bubble(t, config, func(t *testing.T, g *rig.InMemory) {
			x, split := prepareTransfer(t, g, largeBody), false
			g.Faults.Inject(func(batch *semantics.Batch) rig.Fault {
				if split {
					return rig.FailedUnstored
				}
				if split = len(batch.Acks) > 2 && !sends(batch); split {
					batch.SyncAcks = true
					return rig.FailedHalfAcked
				}
				return rig.NoFault
			})
			promised := x.commit()
			cutPower(g)
			g.Start()
			if repeats := x.expectAllOrNothing(promised); !split || !promised || repeats > 0 {
				t.Errorf("split %t, promised %t, %d repeats", split, promised, repeats)
			}
		})
	})
}

func TestACleanStopLeavesNothingToReplay(t *testing.T) {
	eachJournal(t, func(t *testing.T, config string) {
		rig.Bubble(t, config, func(t *testing.T, g *rig.InMemory) {
			x := prepareTransfer(t, g, largeBody)
			promised := x.commit()
			g.Stop()
			g.Start()
			cutPower(g)
			g.Start()
			if repeats := x.expectAllOrNothing(true); !promised || repeats > 0 {
				t.Errorf("promised %t, %d repeats", promised, repeats)
			}
		})
	})
}

// The entry is gone after the first start, and only a record remembers what it acknowledged.
func TestAcknowledgedMessagesAreDroppedWhenTheyComeBackAfterManyRestarts(t *testing.T) {
	eachJournal(t, func(t *testing.T, config string) {
		rig.Bubble(t, config, func(t *testing.T, g *rig.InMemory) {
			const count = 2500 // more than one record holds
			sub := g.Subscribe(queue, "ack:client", fmt.Sprint("prefetch-count:", count))
			bodies := slices.Repeat([]string{"taken"}, count)
			sub.SendAll(queue, append(bodies, "kept")...)
			x := &transfer{t: t, g: g, client: sub.Client, tx: sub.Begin()}
			sub.Expect(bodies...)[count-1].Ack(x.tx)
			sub.Send("/queue/far.out", "result", x.tx)
			synctest.Wait()
			x.interrupt()
			for range 3 {
				g.Start()
				settle()
				cutPower(g)
			}
			g.Start()
			// A consumer that wants none of them reads past them all.
			picky := g.Subscribe(queue, "selector:wanted")
			picky.Send(queue, "wanted", "wanted:true")
			picky.Take("wanted")
			picky.Disconnect()
			cutPower(g)
			g.Start()
			if left := drain(g, queue); len(left) != 1 || left[0].Body != "kept" {
				t.Errorf("the queue holds %d messages, want only the one that was not acknowledged", len(left))
			}
		})
	})
}

func TestAQueueThatRefusesAReplayHoldsUpNeitherTheStartNorOtherCommits(t *testing.T) {
	eachJournal(t, func(t *testing.T, config string) {
		rig.Bubble(t, config, func(t *testing.T, g *rig.InMemory) {
			x := prepareTransfer(t, g, "result")
			x.interrupt()
			g.Faults.RefuseSendsTo("/queue/out")
			g.Start()
			c := g.Connect()
			tx := c.Begin()
			c.Send("/queue/a", "a", tx)
			c.Send("/queue/far.b", "b", tx)
			c.Do("COMMIT", tx)
			g.ExpectQueue("/queue/far.b", "b")
			settle()
			g.Faults.Inject(nil)
			if repeats := x.expectAllOrNothing(true); repeats > 0 {
				t.Errorf("the retries made %d repeats in other queues", repeats)
			}
		})
	})
}
