//go:build integration && linux

package rabbitmq_test

import (
	"bytes"
	"fmt"
	"maps"
	"testing"

	"jmsgate/adapters/adaptertest"
	"jmsgate/integration/internal/proxy"
	"jmsgate/semantics"
)

// fill stores records of a size, and returns them.
func fill(r *adaptertest.Rig, count, size int) map[string][]byte {
	stored, batch := map[string][]byte{}, new(semantics.Batch)
	for i := range count {
		key := fmt.Sprint("old/", i)
		stored[key] = adaptertest.Body(key, size)
		if batch.Records = append(batch.Records, semantics.Record{Key: key, Value: stored[key]}); len(batch.Records) == 100 || i == count-1 {
			r.Apply(batch)
			batch.Records = nil
		}
	}
	return stored
}

func TestStateMayExceedTheLargestMessageAndIsCompacted(t *testing.T) {
	t.Parallel()
	v := node.VHost(t)
	n, r := newNative(t, v.URL), newRig(t, v.URL)
	want := fill(r, 20_000, 1000)
	r.Reopen()
	if got := r.State(""); !maps.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("%d of %d records came back, or some are wrong", len(got), len(want))
	}
	r.Close()
	if pieces := n.waiting("jmsgate.state"); pieces > 100 {
		t.Errorf("the state takes %d messages", pieces)
	}
}

func TestAWriteSendsOnlyItsOwnRecords(t *testing.T) {
	t.Parallel()
	p := proxy.New(t, node.VHost(t).URL)
	r := newRig(t, p.URL)
	fill(r, 20_000, 50)
	r.State("")
	r.State("") // the first has now left its snapshot
	before := p.Bytes.Load()
	for i := range 100 {
		r.Apply(&semantics.Batch{Records: []semantics.Record{{Key: fmt.Sprint("new/", i), Value: []byte("v")}, {Key: fmt.Sprint("old/", i)}}, Sync: true})
	}
	if sent := p.Bytes.Load() - before; sent > 2<<20 { // the snapshot of the second, and little else
		t.Errorf("100 small writes took %d bytes", sent)
	}
}

func TestARecordOutlastsALostConnection(t *testing.T) {
	t.Parallel()
	p := proxy.New(t, node.VHost(t).URL)
	r := newRig(t, p.URL)
	want := map[string][]byte{}
	for round := range 3 {
		var outcomes []<-chan error
		for i := range 100 {
			record := semantics.Record{Key: fmt.Sprint(i % 30), Value: fmt.Append(nil, round, i)}
			want[record.Key], outcomes = record.Value, append(outcomes, r.Start(&semantics.Batch{Records: []semantics.Record{record}, Sync: true}))
		}
		p.Cut()
		p.Mend()
		for _, outcome := range outcomes {
			must(t, next(t, outcome))
		}
	}
	if got := r.State(""); !maps.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("the state is %q, want %q", got, want)
	}
}

func BenchmarkLoneSendWithARecord(b *testing.B) {
	for _, existing := range []int{0, 20_000} {
		b.Run(fmt.Sprint(existing, " records"), func(b *testing.B) {
			r := newRig(b, node.VHost(b).URL)
			fill(r, existing, 100)
			sends := adaptertest.Sends(adaptertest.Messages("m", 1, 1<<10), r.Store("q"))
			for i := 0; b.Loop(); i++ {
				r.Apply(&semantics.Batch{Sends: sends, Records: []semantics.Record{{Key: fmt.Sprint("new/", i), Value: make([]byte, 100)}}, Sync: true})
			}
		})
	}
}
