package embedded

import (
	"bytes"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"jmsgate/adapters/adaptertest"
	"jmsgate/semantics"
)

func TestUnsyncedChangesAreSoonDurable(t *testing.T) {
	onVolume(t, 64*mib, func(r *adaptertest.Rig, v *volume) {
		afterPowerCut := func(batch *semantics.Batch) *adaptertest.Claim {
			r.Apply(batch)
			time.Sleep(syncDelay)
			synctest.Wait()
			return newRig(r.TB, v.CrashClone(vfs.CrashCloneCfg{})).Claim("q")
		}
		c := r.Claim("q")
		messages := adaptertest.Messages("m", 2, 10)
		afterPowerCut(&semantics.Batch{Sends: adaptertest.Sends(messages, c.Store)}).Expect(messages...)
		entries := c.All()
		afterPowerCut(&semantics.Batch{Acks: c.Acks(entries[0])}).Expect(messages[1])
		mark := semantics.Mark{Source: c.Source, Handle: entries[1].Handle, Attempts: semantics.Attempts{Deliveries: 1}}
		if got := afterPowerCut(&semantics.Batch{Marks: []semantics.Mark{mark}}).All()[0].Attempts; got != mark.Attempts {
			r.Errorf("the attempts are %+v, want %+v", got, mark.Attempts)
		}
	})
}

func TestNothingIsSyncedWithoutNeed(t *testing.T) {
	onVolume(t, 64*mib, func(r *adaptertest.Rig, v *volume) {
		c := r.Claim("q")
		r.Send(c.Store, adaptertest.Message("persistent", 10))
		before := v.logSyncs.Load()
		r.Apply(&semantics.Batch{Sync: true})
		r.Send(c.Store, adaptertest.NonPersistent("m", 10))
		entry := c.All()[1]
		c.Mark(entry, semantics.Attempts{Deliveries: 1})
		c.Ack(entry)
		if settle(); v.logSyncs.Load() != before {
			r.Errorf("there were %d syncs", v.logSyncs.Load()-before)
		}
	})
}

func TestWaitingBatchesShareASyncAndShowOnlyAfterIt(t *testing.T) {
	onVolume(t, 64*mib, func(r *adaptertest.Rig, v *volume) {
		c := r.Claim("q")
		settle()
		before, gate := v.logSyncs.Load(), make(chan error)
		hold := func() error { return <-gate }
		v.beforeSync.Store(&hold)
		messages := adaptertest.Messages("m", 50, 10)
		var last <-chan error
		for i := range messages {
			last = r.Start(&semantics.Batch{Sends: adaptertest.Sends(messages[i:i+1], c.Store), Sync: true})
			synctest.Wait()
		}
		c.Expect()
		if len(c.Watch.Heard) > 0 {
			r.Error("the watcher heard of a message that is not durable")
		}
		close(gate)
		r.Must(<-last)
		calls := c.Watch.Take()
		if syncs := v.logSyncs.Load() - before; syncs != 2 || len(calls) != 2 {
			r.Fatalf("%d syncs and %d calls of Arrived, want one for the first batch and one for the rest", syncs, len(calls))
		}
		if calls[1][0].Message != messages[1] {
			r.Error("Arrived was given a copy of the message")
		}
	})
}

func TestAFailedSyncIsFinal(t *testing.T) {
	v, logged := newVolume(64*mib), &bytes.Buffer{}
	r := adaptertest.NewRig(t, func() (semantics.Backend, error) {
		return Open(Options{Dir: testDir, FS: v, Log: slog.New(slog.NewTextHandler(logged, nil))})
	})
	c, confirmed := r.Claim("q"), adaptertest.Message("confirmed", 10)
	r.Send(c.Store, confirmed)
	if logged.Len() > 0 {
		t.Errorf("a healthy store logged %s", logged)
	}

	cause := errors.New("the cable came off")
	fail := func() error { return cause }
	v.beforeSync.Store(&fail)
	if err := r.Try(&semantics.Batch{Sends: oneSend(c.Store, 10), Sync: true}); !errors.Is(err, cause) || errors.Is(err, semantics.ErrRefused) {
		t.Fatalf("got %v, want an unknown outcome", err)
	}
	if lost := <-c.Watch.Ended; !errors.Is(lost, cause) || !strings.Contains(logged.String(), cause.Error()) {
		t.Errorf("the claim ended with %v, and the log says %s", lost, logged)
	}

	v.beforeSync.Store(nil)
	writes := v.logWrites.Load()
	if err := r.Try(&semantics.Batch{Sends: oneSend(c.Store, 10), Sync: true}); !errors.Is(err, semantics.ErrRefused) {
		t.Errorf("the next batch got %v, want a refusal", err)
	}
	if _, err := c.Store.Open(adaptertest.NewWatch()); !errors.Is(err, cause) {
		t.Errorf("a new claim got %v", err)
	}
	disk := v.CrashClone(vfs.CrashCloneCfg{})
	if err := r.Backend.Close(); !errors.Is(err, cause) || v.logWrites.Load() != writes {
		t.Errorf("Close gave %v after %d more writes", err, v.logWrites.Load()-writes)
	}
	r.Backend = nil
	newRig(t, disk).Claim("q").Expect(confirmed)
}
