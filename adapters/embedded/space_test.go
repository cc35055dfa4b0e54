package embedded

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"jmsgate/adapters/adaptertest"
	"jmsgate/semantics"
)

// onVolume runs a test in a bubble, on a store that has a volume to itself.
func onVolume(t *testing.T, size int64, test func(*adaptertest.Rig, *volume)) {
	synctest.Test(t, func(t *testing.T) {
		v := newVolume(size)
		test(newRig(t, v), v)
	})
}

func expectInTables(r *adaptertest.Rig, v *volume, atMost int64) {
	r.Helper()
	if settle(); v.inTables() > atMost {
		r.Fatalf("the tables take %d bytes, want at most %d\n%s", v.inTables(), atMost, v)
	}
}

func sendInSteps(r *adaptertest.Rig, messages []*semantics.Message, to ...semantics.Store) {
	for some := range slices.Chunk(messages, 50) {
		r.Apply(&semantics.Batch{Sends: adaptertest.Sends(some, to...)})
	}
}

func TestSpaceComesBack(t *testing.T) {
	const backlog = 8 * mib
	for name, drain := range map[string]func(*adaptertest.Rig, *adaptertest.Claim){
		"consumed": func(_ *adaptertest.Rig, c *adaptertest.Claim) { c.Ack(c.All()...) },
		"deleted":  func(r *adaptertest.Rig, c *adaptertest.Claim) { r.Must(c.Store.Delete()) },
		"consumed just before a restart": func(r *adaptertest.Rig, c *adaptertest.Claim) {
			c.Ack(c.All()...)
			r.Reopen()
		},
	} {
		for _, size := range []int{2 * kib, 16 * kib, 64 * kib} {
			t.Run(fmt.Sprint(name, "/", size), func(t *testing.T) {
				onVolume(t, 64*mib, func(r *adaptertest.Rig, v *volume) {
					c, fresh := r.Claim("q"), v.used()
					sendInSteps(r, adaptertest.Messages("m", backlog/size, size), c.Store)
					if settle(); v.inTables() < backlog/2 {
						r.Fatalf("the backlog takes only %d bytes", v.inTables())
					}
					drain(r, c)
					expectInTables(r, v, 64*kib)
					if grown := v.used() - fresh; grown > keptLogs*padding+128*kib {
						r.Fatalf("the empty store is %d bytes larger than a fresh one\n%s", grown, v)
					}
				})
			})
		}
	}
}

func TestSpaceComesBackBehindAHeldMessage(t *testing.T) {
	onVolume(t, 64*mib, func(r *adaptertest.Rig, v *volume) {
		c := r.Claim("q")
		messages := adaptertest.Messages("m", 8*kib, 1*kib)
		sendInSteps(r, messages, c.Store)
		c.Ack(c.All()[1:]...)
		expectInTables(r, v, 2*mib)
		c.Expect(messages[0])
	})
}

// holdSome acknowledges all but one in so many messages, and returns those.
func holdSome(r *adaptertest.Rig, messages []*semantics.Message, oneIn int) (held []*semantics.Message) {
	c := r.Claim("q")
	defer c.Close()
	sendInSteps(r, messages, c.Store)
	var done []semantics.Entry
	for i, entry := range c.All() {
		if i%oneIn == oneIn/2 {
			held = append(held, messages[i])
		} else {
			done = append(done, entry)
		}
	}
	c.Ack(done...)
	return held
}

func TestAHeldMessageKeepsOnlyItsChunk(t *testing.T) {
	for _, restarts := range []int{0, 1} {
		t.Run(fmt.Sprint(restarts, " restarts"), func(t *testing.T) {
			onVolume(t, 64*mib, func(r *adaptertest.Rig, v *volume) {
				held := holdSome(r, adaptertest.Messages("m", 8000, 1*kib), 1000)
				for range restarts {
					r.Reopen()
				}
				expectInTables(r, v, int64(2*len(held)*chunkSize))
				// The last chunk is gone, and its positions must not be used again.
				r.Reopen()
				c, fresh := r.Claim("q"), adaptertest.Message("fresh", 10)
				r.Send(c.Store, fresh)
				c.Ack(c.Expect(append(held, fresh)...)...)
				settle()
				expectNoKeys(r, kindChunk, kindPage)
			})
		})
	}
}

// The files that one queue leaves empty are those in which another still waits.
func TestSpaceComesBackBesideAWaitingQueue(t *testing.T) {
	onVolume(t, 64*mib, func(r *adaptertest.Rig, v *volume) {
		busy, slow := r.Claim("busy"), r.Claim("slow")
		waiting := adaptertest.Messages("w", 80, 4*kib)
		for _, message := range waiting {
			sendInSteps(r, adaptertest.Messages("m", 50, 2*kib), busy.Store)
			sendInSteps(r, []*semantics.Message{message}, slow.Store)
		}
		busy.Ack(busy.All()...)
		expectInTables(r, v, 1*mib)
		slow.Expect(waiting...)
	})
}

func TestNonPersistentMessagesEndWithTheProcess(t *testing.T) {
	onVolume(t, 64*mib, func(r *adaptertest.Rig, v *volume) {
		kept := adaptertest.Message("kept", 20*kib)
		small, large := adaptertest.NonPersistent("small", 1*kib), adaptertest.NonPersistent("large", 40*kib)
		messages := slices.Repeat([]*semantics.Message{small, small, small, large}, 200)
		sendInSteps(r, append(messages, kept), r.Store("a"), r.Store("b"))
		r.Reopen()
		r.Claim("a").Expect(kept)
		r.Claim("b").Expect(kept)
		expectInTables(r, v, 128*kib)
	})
}

func TestABodyIsStoredOnceForAllCopies(t *testing.T) {
	onVolume(t, 64*mib, func(r *adaptertest.Rig, v *volume) {
		var stores []semantics.Store
		for i := range 20 {
			stores = append(stores, r.Store(fmt.Sprint("q", i)))
		}
		messages := adaptertest.Messages("m", 200, 4*kib)
		sendInSteps(r, messages, stores...)
		r.Reopen()
		expectInTables(r, v, 3*mib/2)
		for i := 1; i < len(stores); i++ {
			r.Must(r.Store(fmt.Sprint("q", i)).Delete())
		}
		c := r.Claim("q0")
		entries := c.Expect(messages...)
		if entries[0].Message.HasBody() {
			r.Error("Read fetched a body that is stored apart")
		}
		c.Ack(entries...)
		expectNoKeys(r, kindBody, kindHolders)
	})
}

// fillUp sends until the store refuses, and returns what it took.
func fillUp(r *adaptertest.Rig, to semantics.Store, size int) (taken []*semantics.Message) {
	r.Helper()
	for round := 0; ; round++ {
		messages := adaptertest.Messages(fmt.Sprint(round, "-"), 128*kib/size, size)
		if err := r.Try(&semantics.Batch{Sends: adaptertest.Sends(messages, to)}); err != nil {
			expectDiskFull(r, err)
			return taken
		}
		taken = append(taken, messages...)
		synctest.Wait() // for flushes, which take space too
	}
}

func expectDiskFull(r *adaptertest.Rig, err error) {
	r.Helper()
	if !errors.Is(err, semantics.ErrRefused) || !strings.Contains(err.Error(), "the disk is full") {
		r.Fatalf("got %v, want a refusal that says that the disk is full", err)
	}
}

func oneSend(to semantics.Store, size int) []semantics.Send {
	return adaptertest.Sends(adaptertest.Messages("one", 1, size), to)
}

func TestFullDiskRefusesSendsAndLetsConsumersDrain(t *testing.T) {
	onVolume(t, 16*mib, func(r *adaptertest.Rig, _ *volume) {
		c, dead := r.Claim("q"), r.Claim("dead")
		expectDiskFull(r, r.Try(&semantics.Batch{Sends: oneSend(c.Store, 7*mib)}))
		taken := fillUp(r, c.Store, 4*kib)
		if len(taken)*4*kib < 6*mib {
			r.Fatalf("only %d messages fit", len(taken))
		}
		entries := c.Expect(taken...)

		refused := &semantics.Batch{Sends: oneSend(dead.Store, 512*kib), Acks: c.Acks(entries[0]), Records: []semantics.Record{{Key: "k", Value: []byte("v")}}}
		expectDiskFull(r, r.Try(refused))
		c.Expect(taken...)
		if records := r.State(""); len(records) > 0 {
			r.Fatalf("a refused batch left the records %q", records)
		}

		refused.Sends[0].Moved = true
		r.Apply(refused)
		dead.Expect(refused.Sends[0].Message)
		c.Mark(entries[1], semantics.Attempts{Deliveries: 1})
		r.Must(dead.Store.Delete())
		c.Ack(entries...)
		settle()
		if again := fillUp(r, c.Store, 4*kib); len(again) < len(taken)*3/4 {
			r.Fatalf("%d messages fit after draining, and %d at first", len(again), len(taken))
		}
	})
}

func TestAnotherProgramFillsTheDisk(t *testing.T) {
	for _, restarts := range []int{0, 2} {
		t.Run(fmt.Sprint(restarts, " restarts"), func(t *testing.T) {
			onVolume(t, 64*mib, func(r *adaptertest.Rig, v *volume) {
				messages := adaptertest.Messages("m", 4000, 4*kib)
				sendInSteps(r, messages, r.Store("q"))
				v.leaveFree(0)
				for range restarts {
					r.Reopen()
					v.leaveFree(0)
				}
				c := r.Claim("q")
				expectDiskFull(r, r.Try(&semantics.Batch{Sends: oneSend(c.Store, 1)}))
				for some := range slices.Chunk(c.Expect(messages...), 100) {
					c.Ack(some...)
				}
				settle()
				r.Apply(&semantics.Batch{Sends: oneSend(c.Store, 1), Sync: true})
				if lacking := databaseOf(r).space.ballast.lacking(); lacking > 0 {
					r.Errorf("the ballast still lacks %d bytes", lacking)
				}
			})
		})
	}
}

func TestWithNoBallastLeftWritesWaitForRoom(t *testing.T) {
	onVolume(t, 64*mib, func(r *adaptertest.Rig, v *volume) {
		for databaseOf(r).space.ballast.drop() {
			v.leaveFree(0)
		}
		outcome := r.Start(&semantics.Batch{Records: []semantics.Record{{Key: "k", Value: make([]byte, 300*kib)}}, Sync: true})
		if settle(); len(outcome) > 0 {
			r.Fatalf("a batch that cannot be written ended with %v", <-outcome)
		}
		v.leaveFree(32 * mib)
		r.Must(<-outcome)
		r.Close()

		v.leaveFree(0)
		if _, err := opener(v, testDir)(); err == nil || !strings.Contains(err.Error(), "the disk is full") {
			r.Fatalf("Open with no room at all gave %v", err)
		}
		v.leaveFree(32 * mib)
		if r.Reopen(); len(r.State("k")["k"]) != 300*kib {
			r.Error("the record is lost")
		}
	})
}

func databaseOf(r *adaptertest.Rig) *database { return r.Backend.(*Backend).db }

func expectNoKeys(r *adaptertest.Rig, kinds ...kind) {
	r.Helper()
	for _, k := range kinds {
		r.Must(databaseOf(r).scan(k.all(), func(key, _ []byte) error { return fmt.Errorf("the key %q is left over", key) }))
	}
}
