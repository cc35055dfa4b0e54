package embedded

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"jmsgate/adapters/adaptertest"
	"jmsgate/semantics"
)

func segmentFiles(r *adaptertest.Rig) []string {
	names, err := databaseOf(r).fs.List(testDir)
	r.Must(err)
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, segmentPrefix) })
}

func expectSegments(r *adaptertest.Rig, atMost int) {
	r.Helper()
	if names := segmentFiles(r); len(names) > atMost {
		r.Fatalf("the segments are %v, want at most %d", names, atMost)
	}
}

// relayScript acknowledges each step's messages in the next, and syncs seldom. So a
// segment is empty for some time before that is durable, and is then reused.
func relayScript() *script {
	s := &script{name: "relay"}
	for n := range 14 {
		next := step{sends: adaptertest.Messages(fmt.Sprint(n, "-"), 2, 120*kib), sync: n%5 == 1}
		if n > 0 {
			next.acks = [2][]int{{2*n - 2, 2*n - 1}, {2*n - 2, 2*n - 1}}
		}
		s.steps = append(s.steps, next)
	}
	return s
}

func TestPowerCutsWhileSegmentsAreReused(t *testing.T) {
	for _, unsynced := range []int{0, 50, 100} {
		t.Run(fmt.Sprintf("keeps %d%%", unsynced), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := relayScript()
				c := &crasher{disk: vfs.NewCrashableMem(), unsynced: unsynced, oneIn: 2, random: rand.New(rand.NewPCG(2, 2))}
				c.progress = func() []int64 { return []int64{s.confirmed.Load()} }
				r := newRig(t, c.wrap())
				r.Must(s.play(r.Backend, s.claim(r)))
				expectSegments(r, 5) // of the 7 that were filled
				r.Close()
				for _, crash := range c.crashes {
					r := newRig(t, crash.disk)
					s.verify(r, crash.progress[0])
					settle()
					expectSegments(r, 0)
					r.Close()
				}
			})
		})
	}
}

// Pebble may write a commit that did not ask for a sync, and nothing else need reach the disk.
func TestABodyIsDurableBeforeItsCommit(t *testing.T) {
	onVolume(t, 64*mib, func(r *adaptertest.Rig, v *volume) {
		messages := adaptertest.Messages("m", 7, 100*kib)
		r.Apply(&semantics.Batch{Sends: adaptertest.Sends(messages, r.Store("q"))})
		r.Must(databaseOf(r).pebble.Flush())
		newRig(r.TB, v.CrashClone(vfs.CrashCloneCfg{})).Claim("q").Expect(messages...)
	})
}

// holdEveryFifth leaves one body in each segment, shared by two queues.
func holdEveryFifth(r *adaptertest.Rig) (held []*semantics.Message) {
	messages := adaptertest.Messages("m", 25, 100*kib)
	sendInSteps(r, messages, r.Store("a"), r.Store("b"))
	for i := 0; i < len(messages); i += 5 {
		held = append(held, messages[i])
	}
	for _, name := range []string{"a", "b"} {
		c := r.Claim(name)
		for five := range slices.Chunk(c.All(), 5) {
			r.Apply(&semantics.Batch{Acks: c.Acks(five[1:]...), SyncAcks: true})
		}
		c.Close()
	}
	return held
}

func TestPowerCutsWhileHeldBodiesAreMoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk := vfs.NewCrashableMem()
		r := newRig(t, disk)
		held := holdEveryFifth(r)
		r.Close()
		c := &crasher{disk: disk, unsynced: 0, oneIn: 1, random: rand.New(rand.NewPCG(3, 3)), progress: func() []int64 { return nil }}
		r = newRig(t, c.wrap())
		settle()
		expectSegments(r, 1)
		r.Must(syncFolder(disk, testDir)) // or the removed segments would come back
		r.Close()
		for _, crash := range c.crashes {
			r := newRig(t, crash.disk)
			a := r.Claim("a")
			a.Ack(a.Expect(held...)...)
			settle()
			expectSegments(r, 2)
			r.Claim("b").Expect(held...)
			r.Close()
		}
	})
}

func TestABodyIsLoadedWhileItMoves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stall atomic.Bool
		moved := make(chan struct{})
		r := newRig(t, errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
			if op.Kind == errorfs.OpOpen && strings.Contains(op.Path, segmentPrefix) && stall.Swap(false) {
				settle()
				close(moved)
			}
			return nil
		})))
		held := holdEveryFifth(r)
		c := r.Claim("a")
		page, err := c.Read(0, 1)
		r.Must(err)
		stall.Store(true)
		body, err := c.Load(page.Entries[0].Handle)
		<-moved
		if r.Must(err); !bytes.Equal(body, held[0].Body()) || slices.Contains(segmentFiles(r), segmentPrefix+"1") {
			t.Errorf("got %d bytes, with the segments %v", len(body), segmentFiles(r))
		}
	})
}

func TestADamagedBodyFailsOnlyItsOwnLoad(t *testing.T) {
	onVolume(t, 64*mib, func(r *adaptertest.Rig, v *volume) {
		held := holdEveryFifth(r)
		file, err := v.OpenReadWrite(databaseOf(r).segmentPath(1), vfs.WriteCategoryUnspecified)
		r.Must(err)
		r.Must(errors.Join(writeZeros(file, 100, 200), file.Close()))
		settle()
		c := r.Claim("a")
		page, err := c.Read(0, 1)
		r.Must(err)
		_, err = c.Load(page.Entries[0].Handle)
		expectError(t, err, "damaged", segmentPrefix+"1")
		c.Ack(page.Entries[0])
		c.Expect(held[1:]...)
	})
}

func TestAFailedSyncOfABodyConfirmsNothing(t *testing.T) {
	cause, disk := errors.New("the cable came off"), vfs.NewMem()
	r := newRig(t, errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpFileSyncData && strings.Contains(op.Path, segmentPrefix) {
			return cause
		}
		return nil
	})))
	if err := r.Try(&semantics.Batch{Sends: oneSend(r.Store("q"), segmentBody), Sync: true}); !errors.Is(err, cause) {
		t.Errorf("the batch got %v", err)
	}
	if err := r.Backend.Close(); !errors.Is(err, cause) {
		t.Errorf("Close gave %v", err)
	}
	r.Backend = nil
	r = newRig(t, disk)
	r.Claim("q").Expect()
	expectSegments(r, 0)
}

func TestLargeBodiesFillTheDiskAndDrain(t *testing.T) {
	onVolume(t, 16*mib, func(r *adaptertest.Rig, _ *volume) {
		c := r.Claim("q")
		for range 2 {
			taken := fillUp(r, c.Store, 64*kib)
			if len(taken)*64*kib < 8*mib {
				r.Fatalf("only %d messages fit", len(taken))
			}
			c.Ack(c.Expect(taken...)...)
			settle()
		}
	})
}

// Another program may take the room between a batch's admission and its write.
func TestABodyThatFindsNoRoomTakesBallast(t *testing.T) {
	var failed atomic.Bool
	r := newRig(t, errorfs.Wrap(newVolume(64*mib), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpFileWriteAt && strings.Contains(op.Path, segmentPrefix) && !failed.Swap(true) {
			return errNoSpace
		}
		return nil
	})))
	c, message := r.Claim("q"), adaptertest.Message("m", segmentBody)
	r.Send(c.Store, message)
	if c.Expect(message); databaseOf(r).space.ballast.lacking() == 0 {
		t.Error("no ballast was dropped")
	}
}
