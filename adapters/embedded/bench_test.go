package embedded

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"jmsgate/adapters/adaptertest"
	"jmsgate/semantics"
)

func newDiskRig(t testing.TB) *adaptertest.Rig {
	return adaptertest.NewRig(t, opener(nil, t.TempDir()))
}

// consumer acknowledges each message as it arrives.
type consumer struct {
	backend semantics.Backend
	source  semantics.Source
	spare   []*semantics.Batch // Arrived and done never run at once
}

func (c *consumer) Lost(error) {}

func (c *consumer) Arrived(fresh []semantics.Entry) {
	batch := &semantics.Batch{}
	if last := len(c.spare) - 1; last >= 0 {
		batch, c.spare = c.spare[last], c.spare[:last]
	}
	batch.Acks = batch.Acks[:0]
	for _, entry := range fresh {
		batch.Acks = append(batch.Acks, semantics.Ack{Source: c.source, Handle: entry.Handle})
	}
	c.backend.Apply(batch, func(error) { c.spare = append(c.spare, batch) })
}

// stream sends one batch after another, with a few outstanding, while more says so.
func stream(r *adaptertest.Rig, batch semantics.Batch, more func() bool) {
	const outstanding = 8
	outcomes := make(chan error, outstanding)
	for range outstanding {
		outcomes <- nil
	}
	for more() {
		r.Must(<-outcomes)
		r.Backend.Apply(&batch, func(err error) { outcomes <- err })
	}
	for range outstanding {
		r.Must(<-outcomes)
	}
}

func times(n int) func() bool {
	return func() bool {
		n--
		return n >= 0
	}
}

// reportTraffic gives the rate, and how much Pebble wrote beside its log.
func reportTraffic(b *testing.B, r *adaptertest.Rig, perBatch, size int) {
	total := r.Backend.(*Backend).db.pebble.Metrics().Total()
	messages := float64(b.N * perBatch)
	b.ReportMetric(messages/b.Elapsed().Seconds(), "msg/s")
	// TableBytesFlushed includes the log, and BlobBytesCompacted includes flushes.
	rewritten := total.TableBytesFlushed - total.TableBytesIn + total.TableBytesCompacted + total.BlobBytesCompacted
	b.ReportMetric(float64(rewritten)/messages/float64(size), "rewritten/byte")
}

func BenchmarkConsumerKeepsUp(b *testing.B) {
	for name, message := range map[string]*semantics.Message{
		"256B":                adaptertest.Message("m", 256),
		"256B non-persistent": adaptertest.NonPersistent("m", 256),
		"64KiB":               adaptertest.Message("m", 64*kib),
	} {
		b.Run(name, func(b *testing.B) {
			r := newDiskRig(b)
			store, c := r.Store("q"), &consumer{backend: r.Backend}
			var err error
			c.source, err = store.Open(c)
			r.Must(err)
			perBatch := 64 * kib / message.BodySize()
			stream(r, semantics.Batch{Sends: adaptertest.Sends(slices.Repeat([]*semantics.Message{message}, perBatch), store), Sync: true}, b.Loop)
			reportTraffic(b, r, perBatch, message.BodySize())
		})
	}
}

func backlogBatch(r *adaptertest.Rig, count, size int) semantics.Batch {
	return semantics.Batch{Sends: adaptertest.Sends(adaptertest.Messages("m", count, size), r.Store("q")), Sync: true}
}

func BenchmarkBuildBacklog(b *testing.B) {
	for _, size := range []int{1 * kib, 64 * kib} {
		b.Run(fmt.Sprint(size/kib, "KiB"), func(b *testing.B) {
			r := newDiskRig(b)
			stream(r, backlogBatch(r, 256*kib/size, size), b.Loop)
			reportTraffic(b, r, 256*kib/size, size)
		})
	}
}

func BenchmarkReadBacklog(b *testing.B) {
	r := newDiskRig(b)
	stream(r, backlogBatch(r, 250, 256), times(1000))
	c := r.Claim("q")
	var page semantics.Page
	messages := 0
	for b.Loop() {
		if !page.More {
			page.Next = 0
		}
		var err error
		page, err = c.Read(page.Next, 256*kib)
		r.Must(err)
		messages += len(page.Entries)
	}
	b.ReportMetric(float64(messages)/b.Elapsed().Seconds(), "msg/s")
}

func BenchmarkReopenWith10000Stores(b *testing.B) {
	r := newDiskRig(b)
	stores := make([]semantics.Store, 10_000)
	for i := range stores {
		stores[i] = r.Store(fmt.Sprint("q", i))
	}
	r.Apply(&semantics.Batch{Sends: adaptertest.Sends(adaptertest.Messages("m", 2, 256), stores...)})
	for b.Loop() {
		r.Reopen()
	}
}

// BenchmarkLoneSync sets one sender that waits for each receipt beside what the disk can do.
func BenchmarkLoneSync(b *testing.B) {
	b.Run("store", func(b *testing.B) {
		r := newDiskRig(b)
		batch, outcome := backlogBatch(r, 1, 256), make(chan error, 1)
		for b.Loop() {
			r.Backend.Apply(&batch, func(err error) { outcome <- err })
			r.Must(<-outcome)
		}
	})
	b.Run("fdatasync", func(b *testing.B) {
		const fileSize = 8 * mib
		file, err := vfs.Default.Create(filepath.Join(b.TempDir(), "plain"), vfs.WriteCategoryUnspecified)
		must(b, err)
		must(b, writeZeros(file, 0, fileSize))
		must(b, file.Sync())
		record := make([]byte, 350)
		for offset := 0; b.Loop(); offset = (offset + len(record)) % fileSize {
			_, err := file.WriteAt(record, int64(offset))
			must(b, err)
			must(b, file.SyncData())
		}
		must(b, file.Close())
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
