package embedded

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"jmsgate/adapters/adaptertest"
	"jmsgate/semantics"
)

// A script is batches, each of which also records its own number. So that number
// says what a store must hold after a crash, to the last message and mark.
type script struct {
	name      string
	steps     []step
	confirmed atomic.Int64 // the number of steps that are known to be durable
}

// step sends its messages to both of the script's queues.
type step struct {
	sends []*semantics.Message
	acks  [2][]int // for each queue, by the order of sending
	marks []int    // in the first queue
	sync  bool
}

func newScript(name string, random *rand.Rand) *script {
	s := &script{name: name}
	var pending [2][]int
	sent := 0
	for range 30 {
		next := step{sync: random.IntN(2) == 0}
		for q := range pending {
			pending[q] = slices.DeleteFunc(pending[q], func(i int) bool {
				ack := random.IntN(2+3*q) == 0
				if ack {
					next.acks[q] = append(next.acks[q], i)
				}
				return ack
			})
		}
		next.marks = slices.Clone(pending[0][:min(2, len(pending[0]))])
		for range random.IntN(8) {
			next.sends = append(next.sends, randomMessage(fmt.Sprint(name, sent), random))
			pending[0], pending[1] = append(pending[0], sent), append(pending[1], sent)
			sent++
		}
		s.steps = append(s.steps, next)
	}
	return s
}

func randomMessage(id string, random *rand.Rand) *semantics.Message {
	size := []int{0, 100, 3 * kib, 5 * kib}[random.IntN(4)]
	if random.IntN(12) == 0 {
		size = []int{segmentBody, 50 * kib, 200 * kib, 600 * kib}[random.IntN(4)] // the last is over a segment's size
	}
	if random.IntN(5) == 0 {
		return adaptertest.NonPersistent(id, size)
	}
	return adaptertest.Message(id, size)
}

func (s *script) claim(r *adaptertest.Rig) [2]*adaptertest.Claim {
	return [2]*adaptertest.Claim{r.Claim(s.name + "0"), r.Claim(s.name + "1")}
}

func (s *script) play(backend semantics.Backend, claims [2]*adaptertest.Claim) error {
	var entries [2][]semantics.Entry
	outcome := make(chan error, 1)
	for n, step := range s.steps {
		batch := &semantics.Batch{
			Sends:   adaptertest.Sends(step.sends, claims[0].Store, claims[1].Store),
			Records: []semantics.Record{{Key: s.name, Value: []byte(strconv.Itoa(n + 1))}},
			Atomic:  true,
			Sync:    step.sync,
		}
		for q, c := range claims {
			entries[q] = append(entries[q], slices.Concat(c.Watch.Take()...)...)
			for _, i := range step.acks[q] {
				batch.Acks = append(batch.Acks, c.Acks(entries[q][i])...)
			}
		}
		for _, i := range step.marks {
			batch.Marks = append(batch.Marks, semantics.Mark{Source: claims[0].Source, Handle: entries[0][i].Handle, Attempts: semantics.Attempts{Deliveries: uint32(n)}})
		}
		backend.Apply(batch, func(err error) { outcome <- err })
		if err := <-outcome; err != nil {
			return err
		}
		if step.sync {
			s.confirmed.Store(int64(n + 1))
		}
	}
	return nil
}

// after is what a queue holds after some steps and a restart.
func (s *script) after(steps, q int) (messages []*semantics.Message, deliveries map[string]uint32) {
	deliveries = map[string]uint32{}
	for n, step := range s.steps[:steps] {
		messages = append(messages, step.sends...)
		for _, i := range step.acks[q] {
			messages[i] = nil
		}
		for _, i := range step.marks {
			if q == 0 {
				deliveries[string(messages[i].ID())] = uint32(n)
			}
		}
	}
	return slices.DeleteFunc(messages, func(m *semantics.Message) bool { return m == nil || !m.Persistent() }), deliveries
}

// verify also empties the queues, one by acknowledging and one by deleting.
func (s *script) verify(r *adaptertest.Rig, confirmed int64) {
	steps, _ := strconv.Atoi(string(r.State(s.name)[s.name])) // no record is no step
	if int64(steps) < confirmed {
		r.Fatalf("%s: %d steps were confirmed, and %d survived", s.name, confirmed, steps)
	}
	for q, c := range s.claim(r) {
		messages, deliveries := s.after(steps, q)
		// A new message shows up acknowledgements and marks that are left at its position.
		fresh := adaptertest.Message("fresh", 10*kib)
		r.Send(c.Store, fresh)
		entries := c.Expect(append(messages, fresh)...)
		for _, entry := range entries {
			if id := string(entry.Message.ID()); entry.Attempts.Deliveries != deliveries[id] {
				r.Fatalf("%s has the count %d, want %d", id, entry.Attempts.Deliveries, deliveries[id])
			}
		}
		if q == 0 {
			c.Ack(entries...)
		} else {
			r.Must(c.Store.Delete())
		}
	}
}

// crasher copies a disk as a power cut would leave it, just before some of the writes to it.
type crasher struct {
	disk     *vfs.MemFS
	unsynced int // the percentage of unsynced data that survives
	oneIn    int
	progress func() []int64

	mu      sync.Mutex
	random  *rand.Rand
	crashes []crash
}

type crash struct {
	disk     *vfs.MemFS
	progress []int64
}

func (c *crasher) wrap() vfs.FS {
	return errorfs.Wrap(c.disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		if op.Kind.ReadOrWrite() == errorfs.OpIsWrite && c.random.IntN(c.oneIn) == 0 {
			progress := c.progress()
			c.crashes = append(c.crashes, crash{c.disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: c.unsynced, RNG: c.random}), progress})
		}
		return nil
	}))
}

func TestPowerCutsUnderLoad(t *testing.T) {
	for seed, unsynced := range []int{0, 50, 100} {
		t.Run(fmt.Sprintf("seed %d keeps %d%%", seed, unsynced), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			scripts := []*script{newScript("a", random), newScript("b", random), newScript("c", random)}
			c := &crasher{disk: vfs.NewCrashableMem(), unsynced: unsynced, oneIn: 30, random: random}
			c.progress = func() (confirmed []int64) {
				for _, s := range scripts {
					confirmed = append(confirmed, s.confirmed.Load())
				}
				return confirmed
			}
			playAll(newRig(t, c.wrap()), scripts)
			for _, crash := range c.crashes {
				r := newRig(t, crash.disk)
				for i, s := range scripts {
					s.verify(r, crash.progress[i])
				}
				expectNoKeys(r, kindBody, kindHolders, kindTenant, kindMark, kindPage, kindUndo)
				r.Close()
			}
		})
	}
}

// A reused log has old records where it ends, and a padded one has zeros.
func TestPowerCutsWhileStartingOnAnEmptyLog(t *testing.T) {
	for name, synced := range map[string]bool{"reused": true, "padded": false} {
		t.Run(name, func(t *testing.T) {
			onVolume(t, 64*mib, func(r *adaptertest.Rig, v *volume) {
				messages := adaptertest.Messages("m", keptLogs, 10)
				if !synced {
					messages = messages[:1] // its sync comes after the flush, and writes no change
				}
				for one := range slices.Chunk(messages, 1) {
					r.Apply(&semantics.Batch{Sends: adaptertest.Sends(one, r.Store("q")), Sync: synced})
					r.Must(databaseOf(r).pebble.Flush())
					settle()
				}
				for _, crash := range crashesDuring(r.TB, v.CrashClone(vfs.CrashCloneCfg{}), 1, func(*adaptertest.Rig) {}) {
					after := newRig(r.TB, crash.disk)
					after.Claim("q").Expect(messages...)
					after.Close()
				}
			})
		})
	}
}

func playAll(r *adaptertest.Rig, scripts []*script) {
	var playing sync.WaitGroup
	for _, s := range scripts {
		claims := s.claim(r)
		playing.Go(func() {
			if err := s.play(r.Backend, claims); err != nil {
				r.Error(err)
			}
		})
	}
	playing.Wait()
	r.Close()
}

// crashesDuring cuts the power during an action, and during the Open before it.
func crashesDuring(t testing.TB, disk *vfs.MemFS, oneIn int, action func(*adaptertest.Rig)) []crash {
	c := &crasher{disk: disk, unsynced: 100, oneIn: oneIn, random: rand.New(rand.NewPCG(1, 1)), progress: func() []int64 { return nil }}
	r := newRig(t, c.wrap())
	action(r)
	r.Close()
	return c.crashes
}

func TestPowerCutsWhileALargeBatchSpills(t *testing.T) {
	messages := append(adaptertest.Messages("small", 150, 2*kib), adaptertest.Message("large", 700*kib))
	messages = append(messages, adaptertest.Messages("shared", 15, 20*kib)...)
	undone := 0
	for _, crash := range crashesDuring(t, vfs.NewCrashableMem(), 2, func(r *adaptertest.Rig) {
		r.Apply(&semantics.Batch{Sends: adaptertest.Sends(messages, r.Store("a"), r.Store("b")), Atomic: true, Sync: true})
	}) {
		if hasKey(t, crash.disk, undoKey) {
			undone++
		}
		r := newRig(t, crash.disk)
		if a := r.Claim("a"); len(a.All()) > 0 {
			a.Expect(messages...)
			r.Claim("b").Expect(messages...)
		} else {
			expectNoKeys(r, kindChunk, kindBodyList, kindBody, kindHolders, kindTenant, kindUndo)
			expectSegments(r, 0)
		}
		r.Close()
	}
	if undone == 0 {
		t.Error("no power cut fell between the batch's commits")
	}
}

func TestPowerCutsWhileAStoreIsDeleted(t *testing.T) {
	disk := vfs.NewCrashableMem()
	r := newRig(t, disk)
	// More holders than one commit gives up.
	messages := adaptertest.Messages("m", 3, 10*kib)
	copies := append(slices.Repeat([]semantics.Store{r.Store("doomed")}, 3500), r.Store("kept"))
	r.Apply(&semantics.Batch{Sends: adaptertest.Sends(messages, copies...)})
	r.Close()
	for _, crash := range crashesDuring(t, disk, 2, func(r *adaptertest.Rig) { r.Must(r.Store("doomed").Delete()) }) {
		r := newRig(t, crash.disk)
		stat, err := r.Store("doomed").Stat()
		if r.Must(err); stat.Depth != 0 && stat.Depth != 3*3500 {
			t.Fatalf("%d messages are left", stat.Depth)
		}
		r.Must(r.Store("doomed").Delete())
		kept := r.Claim("kept")
		kept.Expect(messages...)
		r.Must(kept.Store.Delete())
		expectNoKeys(r, kindName, kindFloor, kindPage, kindChunk, kindBodyList, kindBody, kindHolders)
		r.Close()
	}
}

func TestPowerCutsWhilePagesAreThinned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(4, 4))
		var messages []*semantics.Message
		for i := range 1500 {
			size := []int{0, 100, 2 * kib, 9 * kib}[random.IntN(4)]
			if id := strconv.Itoa(i); i%7 == 0 {
				messages = append(messages, adaptertest.NonPersistent(id, size))
			} else {
				messages = append(messages, adaptertest.Message(id, size))
			}
		}
		disk := vfs.NewCrashableMem()
		r := newRig(t, disk)
		held := slices.DeleteFunc(holdSome(r, messages, 99), func(m *semantics.Message) bool { return !m.Persistent() })
		r.Close()
		for _, crash := range crashesDuring(t, disk, 8, func(*adaptertest.Rig) { settle() }) {
			r := newRig(t, crash.disk)
			settle()
			c := r.Claim("q")
			c.Expect(held...)
			r.Must(c.Store.Delete())
			expectNoKeys(r, kindChunk, kindPage, kindTransient, kindBodyList, kindBody, kindHolders)
			r.Close()
		}
	})
}

// hasKey looks at a disk as recovery will find it.
func hasKey(t *testing.T, disk *vfs.MemFS, k key) (found bool) {
	db, err := openDatabase(Options{Dir: testDir, FS: disk, Log: quiet})
	must(t, err)
	must(t, db.scan(kind(k[0]).all(), func(key, _ []byte) error {
		found = found || bytes.Equal(key, k[:])
		return nil
	}))
	must(t, db.close())
	return found
}
