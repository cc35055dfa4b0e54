package faults

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"jmsgate/integration/internal/rig"
)

var (
	transferSources = []string{"/queue/in", "/queue/far.in"}
	transferTargets = []string{"/queue/out", "/queue/far.out", "/topic/far.news"}
)

// transfer is one transaction that takes from each source and sends to each target.
// Each source also has a bystander, which the transaction leaves alone.
type transfer struct {
	t      *testing.T
	g      *rig.InMemory
	client *rig.Client
	tx     string
	body   string
}

func prepareTransfer(t *testing.T, g *rig.InMemory, body string) *transfer {
	x := &transfer{t: t, g: g, client: g.Connect(), body: body}
	g.Subscribe("/topic/far.news", durable...).Disconnect()
	x.tx = x.client.Begin()
	for _, source := range transferSources {
		x.client.SendAll(source, "bystander", "taken")
		x.client.Subscribe(source, individual).Expect("bystander", "taken")[1].Ack(x.tx)
	}
	for _, target := range transferTargets {
		x.client.Send(target, body, x.tx)
	}
	x.client.Send("/queue/far.later", body, x.tx, "delivery-delay:500")
	synctest.Wait()
	return x
}

// commit says whether the client was told that the transaction is committed.
func (x *transfer) commit() (promised bool) {
	x.client.Write("COMMIT", "", x.tx, "receipt:commit")
	reply := x.client.Reply()
	x.client.Drop()
	return reply.Command == "RECEIPT" || strings.Contains(reply.Headers["message"], "is committed")
}

// drain empties a queue or the durable subscription.
func drain(g *rig.InMemory, destination string) []*rig.Frame {
	var headers []string
	if strings.HasPrefix(destination, "/topic/") {
		headers = durable
	}
	sub := g.Subscribe(destination, headers...)
	defer sub.Disconnect()
	sub.Mark(destination)
	return sub.UntilMarker()
}

// effects empties all that the transaction touches, and says which parts of it were done.
func (x *transfer) effects() (done, undone []string, repeats int) {
	note := func(part string, happened bool) {
		if happened {
			done = append(done, part)
		} else {
			undone = append(undone, part)
		}
	}
	for _, source := range transferSources {
		waiting := drain(x.g, source)
		if len(waiting) == 0 || len(waiting) > 2 || waiting[0].Body != "bystander" {
			x.t.Errorf("%s holds %q", source, rig.Labels(waiting))
		}
		note("the ack in "+source, len(waiting) < 2)
	}
	for _, target := range append(slices.Clone(transferTargets), "/queue/far.later") {
		copies := drain(x.g, target)
		for _, m := range copies {
			if m.Has("message-id:"+copies[0].Headers["message-id"], "destination:"+target); m.Body != x.body {
				x.t.Errorf("%s holds %v", target, m)
			}
		}
		note("the send to "+target, len(copies) > 0)
		repeats += max(0, len(copies)-1)
	}
	return done, undone, repeats
}

// expectAllOrNothing also checks that the outcome is final.
func (x *transfer) expectAllOrNothing(promised bool) (repeats int) {
	settle()
	done, undone, repeats := x.effects()
	if len(undone) > 0 && (promised || len(done) > 0) {
		x.t.Errorf("said to be committed: %t; done: %q; not done: %q", promised, done, undone)
	}
	x.g.Restart()
	settle()
	for _, destination := range slices.Concat(transferSources, transferTargets) {
		if left := drain(x.g, destination); len(left) > 0 {
			x.t.Errorf("after a clean restart, %s holds %q", destination, rig.Labels(left))
		}
	}
	return repeats
}
