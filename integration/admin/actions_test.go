package admin

import (
	"net/http"
	"strings"
	"testing"

	"jmsgate/gateway/admin/api"
)

func TestPurgeCountsAndThenRemovesOverAPattern(t *testing.T) {
	o := onEmbedded(t, "")
	c := o.Connect()
	for _, name := range []string{"x.a", "x.b", "y"} {
		c.SendAll(o.Queue(name), "1", "2")
		c.Send(o.Queue(name), "keep", "keep:true")
	}
	q := api.Query{Destination: o.Queue("x.>"), Selector: "keep IS NULL", DryRun: true}
	expect(t, o.work(api.Purge, q).Total, 4)

	var counts []int64
	q.DryRun, q.Limit = false, 3
	last, err := o.api.Work(t.Context(), api.Purge, q, nil, func(p api.Progress) {
		if p.Finished {
			counts = append(counts, p.Count)
		}
	})
	check(t, err)
	expect(t, []any{counts, last.Total}, "[[2 1] 3]")
	o.ExpectQueue(o.Queue("x.a"), "keep")
	o.ExpectQueue(o.Queue("x.b"), "2", "keep")
	o.ExpectQueue(o.Queue("y"), "1", "2", "keep")
}

func TestAMistakeInARequestPurgesNothing(t *testing.T) {
	o := onEmbedded(t, "")
	o.Connect().SendAll("/queue/a", "1")
	for _, query := range []string{"&dryrun=true", "&dry_run=yes", "&dry_run", "&limit=-1", "&limit=0", "&id=", "&selector=a%3D", "&destination=/queue/b", "&subscription=s", ";dry_run=true"} {
		expect(t, []any{query, o.status("POST", "/api/purge?destination=/queue/a"+query, "")}, []any{query, http.StatusBadRequest})
	}
	expect(t, o.status("POST", "/api/purge?destination=/queue/a", `{"dry_run": true}`), http.StatusBadRequest)
	expect(t, o.status("POST", "/api/purge", ""), http.StatusBadRequest)
	expect(t, o.status("GET", "/api/purge?destination=/queue/a", ""), http.StatusMethodNotAllowed)
	o.ExpectQueue("/queue/a", "1")
}

func TestRedriveMovesDeadLettersBack(t *testing.T) {
	onEach(t, "", func(t *testing.T, o operator) {
		o.deadLetter(o.Queue("a"), "1", "2")
		o.deadLetter(o.Queue("b"), "3")
		expectRefusal(t, o.try(api.Redrive, api.Query{Destination: o.Queue("a")}), http.StatusBadRequest, o.DeadLetters("a"))
		expect(t, o.work(api.Redrive, api.Query{Destination: o.DeadLetters("a"), To: o.Queue("c"), Limit: 1}).Total, 1)
		expect(t, o.work(api.Redrive, api.Query{Destination: o.DeadLetters(">")}).Total, 2)
		o.ExpectQueue(o.Queue("a"), "2")
		o.ExpectQueue(o.Queue("b"), "3")
		o.ExpectQueue(o.Queue("c"), "1")
		o.ExpectQueue(o.DeadLetters("a"))
	})
}

func TestAFailureMidwayTellsWhatWasDone(t *testing.T) {
	o := onEmbedded(t, "destinations: [{match: /queue/b, max_backlog: 1}]")
	o.deadLetter("/queue/a", "1", "2")
	o.deadLetter("/queue/b", "3")
	o.Connect().SendAll("/queue/b", "full")
	last, err := o.api.Work(t.Context(), api.Redrive, api.Query{Destination: "/queue/DLQ.>"}, nil, nil)
	if err == nil || !strings.Contains(err.Error(), "/queue/DLQ.b") || last.Total != 2 {
		t.Errorf("got %+v and %v, want 2 moved and the queue that failed", last, err)
	}
	o.ExpectQueue("/queue/DLQ.b", "3")
}

func TestPauseResumeAndDelete(t *testing.T) {
	o := onEmbedded(t, "")
	queue := api.Query{Destination: o.Queue("a")}
	sub := o.Subscribe(queue.Destination)
	check(t, o.try(api.Pause, queue))
	sub.SendAll(queue.Destination, "held")
	eventually(t, func() any { return o.bodies(api.Browse, queue) }, "[held]")
	expect(t, o.detail(queue.Destination).Destination.Paused, true)
	check(t, o.try(api.Resume, queue))
	sub.Take("held")

	expectRefusal(t, o.try(api.DeleteDestination, queue), http.StatusConflict, "consumer")
	sub.Disconnect()
	check(t, o.try(api.DeleteDestination, queue))
	expectRefusal(t, o.try(api.GetDestination, queue), http.StatusNotFound, queue.Destination)
}
