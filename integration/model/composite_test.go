package model

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAConsumerOfManyQueuesLosesNothingAndKeepsItsPrefetch(t *testing.T) {
	sources := []string{"/queue/w.a,/queue/w.b,/queue/w.c.d", "/queue/w.>", "/queue/w.*,/queue/w.c.d", "/queue/w.a,/queue/w.>"}
	checkLedger(t, func(t *rapid.T, l *ledger) {
		send := func(t *rapid.T) {
			queue := rapid.SampledFrom([]string{"/queue/w.a", "/queue/w.b", "/queue/w.c.d"}).Draw(t, "queue")
			l.send(t, queue, queue)
		}
		join := func(t *rapid.T) { l.join(t, rapid.SampledFrom(sources).Draw(t, "source")) }
		check := func(t *rapid.T) {
			passRetries()
			alone := len(l.holders) == 1
			l.collect(t, func(_ *holder, r *record, earlier []*record) {
				// One that has been delivered before may have been waiting for its retry.
				if alone && slices.ContainsFunc(earlier, func(e *record) bool { return e.frame == nil }) {
					t.Fatalf("%s overtook another of its queue", r.body)
				}
			})
			waiting := slices.IndexFunc(l.open, func(r *record) bool { return r.holder == nil })
			if waiting >= 0 && slices.ContainsFunc(l.holders, (*holder).hasCredit) {
				t.Fatalf("%s waits, though a consumer could take it", l.open[waiting].body)
			}
		}
		t.Repeat(l.actions(map[string]func(*rapid.T){"send": send, "send 2": send, "join": join, "restart": l.restart, "": check}))
		l.drain(t, "/queue/w.>")
	})
}
