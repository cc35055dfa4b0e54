package model

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAGroupIsInOrderAndAtOneConsumerAtATime(t *testing.T) {
	checkLedger(t, func(t *rapid.T, l *ledger) {
		g := groupRun{l, map[string]*holder{}}
		from, kind := "/queue/q", []string(nil)
		if rapid.Bool().Draw(t, "durable") {
			from, kind = "/topic/t", []string{"subscription-name:s", "durable:true", "shared:true"}
			g.gateway.Subscribe(from, kind...).Disconnect()
		}
		send := func(t *rapid.T) {
			group := rapid.SampledFrom([]string{"a", "b", "c", "d"}).Draw(t, "group")
			g.send(t, group, from, "JMSXGroupID:"+group, "JMSXGroupSeq:"+rapid.SampledFrom([]string{"1", "2", "3", "4", closing}).Draw(t, "sequence"))
		}
		join := func(t *rapid.T) {
			if kind != nil || rapid.Bool().Draw(t, "takes all") {
				g.join(t, from, kind...)
				return
			}
			// Each selector reads the queue apart from the others. No group is called z.
			shunned := rapid.SampledFrom([]string{"a", "b", "z"}).Draw(t, "shunned")
			g.join(t, from, "selector:JMSXGroupID <> '"+shunned+"'").shunned = shunned
		}
		t.Repeat(g.actions(map[string]func(*rapid.T){
			"send": send, "send 2": send, "join": join, "join 2": join, "wait": g.wait, "restart": g.restart, "": g.check,
		}))
		g.drain(t, from, kind...)
	})
}

// closing is the JMSXGroupSeq after which a group may move.
const closing = "-1"

type groupRun struct {
	*ledger
	owners map[string]*holder
}

func (g groupRun) check(t *rapid.T) {
	g.collect(t, func(to *holder, r *record, earlier []*record) {
		if to.shunned == r.strand {
			t.Fatalf("%s did not select %s", to.name, r.body)
		}
		if owner := g.owners[r.strand]; owner != nil && owner != to && !owner.closed {
			t.Fatalf("%s left %s, which is still there", r.body, owner.name)
		}
		for _, other := range g.open {
			if other.strand == r.strand && other.holder != nil && other.holder != to {
				t.Fatalf("%s came while %s holds %s", r.body, other.holder.name, other.body)
			}
		}
		if at := slices.IndexFunc(earlier, func(e *record) bool { return e.holder == nil }); at >= 0 {
			t.Fatalf("%s overtook %s", r.body, earlier[at].body)
		}
		if g.owners[r.strand] = to; r.frame.Headers["JMSXGroupSeq"] == closing {
			delete(g.owners, r.strand)
		}
	})
}

// wait checks that no message waits without a reason.
func (g groupRun) wait(t *rapid.T) {
	passRetries()
	g.check(t)
	for _, r := range g.open {
		outstanding := slices.ContainsFunc(g.open, func(other *record) bool { return other.strand == r.strand && other.holder != nil })
		wanted := !outstanding && slices.ContainsFunc(g.holders, func(h *holder) bool { return h.hasCredit() && h.shunned != r.strand })
		if owner := g.owners[r.strand]; owner != nil && !owner.closed {
			wanted = owner.hasCredit()
		}
		if wanted && r.holder == nil {
			t.Fatalf("%s waits, though a consumer could take it", r.body)
		}
	}
}
