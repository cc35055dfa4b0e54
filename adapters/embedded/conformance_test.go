package embedded

import (
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"go.uber.org/goleak"

	"jmsgate/adapters/adaptertest"
	"jmsgate/semantics"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const testDir = "var/data"

var quiet = slog.New(slog.DiscardHandler)

func opener(disk vfs.FS, dir string) func() (semantics.Backend, error) {
	return func() (semantics.Backend, error) {
		return Open(Options{Dir: dir, FS: disk, Log: quiet})
	}
}

func newRig(t testing.TB, disk vfs.FS) *adaptertest.Rig {
	t.Helper()
	return adaptertest.NewRig(t, opener(disk, testDir))
}

func TestConformanceOnDisk(t *testing.T) {
	adaptertest.Run(t, func(t *testing.T) func() (semantics.Backend, error) { return opener(nil, t.TempDir()) })
}

// Each reopening sees only what was synced.
func TestConformanceAcrossPowerCuts(t *testing.T) {
	adaptertest.Run(t, func(*testing.T) func() (semantics.Backend, error) {
		disk := vfs.NewCrashableMem()
		return func() (semantics.Backend, error) {
			disk = disk.CrashClone(vfs.CrashCloneCfg{})
			return opener(disk, testDir)()
		}
	})
}

// Pebble pools objects, so one bubble could leave something that the next may not touch.
func TestWorksInOneBubbleAfterAnother(t *testing.T) {
	for range 5 {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, vfs.NewCrashableMem())
			messages := append(adaptertest.Messages("small", 3000, 1000), adaptertest.Messages("large", 20, 200*kib)...)
			r.Send(r.Store("q"), messages...)
			r.Reopen()
			c := r.Claim("q")
			c.Ack(c.Expect(messages...)[1:]...)
			settle()
			c.Expect(messages[0])
		})
	}
}

// settle lets a bubble's clock run until the store has nothing left to do.
func settle() {
	time.Sleep(time.Minute)
	synctest.Wait()
}
