package admin

import (
	"fmt"
	"strings"
	"testing"
)

// metric is the value of the first series whose name and labels begin so.
func (o operator) metric(start string) string {
	o.t.Helper()
	_, text := o.request("GET", "/metrics", "")
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "jmsgate_"+start) {
			return strings.TrimSpace(line[strings.LastIndexByte(line, ' '):])
		}
	}
	return "absent"
}

func ofQueue(metric, name string) string {
	return fmt.Sprintf(`destination_%s{backend="embedded",client_id="",destination="/queue/%s"`, metric, name)
}

func TestMetricsCountWhatHappened(t *testing.T) {
	o := onEmbedded(t, "")
	o.deadLetter("/queue/a", "1", "2")
	sub := o.Subscribe("/queue/a", "ack:client-individual")
	sub.Send("/queue/a", "stale", "expires:1")
	sub.SendAll("/queue/a", "3")
	sub.Take("3").Nack()
	sub.Take("3#2").Ack()
	for start, want := range map[string]int{
		ofQueue("sent_total", "a"): 4, ofQueue("dead_lettered_total", "a"): 2, ofQueue("redelivered_total", "a"): 1, ofQueue("expired_total", "a"): 1,
		ofQueue("depth", "DLQ.a"): 2, "backend_dead_letters": 2, "backend_up": 1, `connections{protocol="stomp"}`: 1,
	} {
		eventually(t, func() any { return start + " " + o.metric(start) }, fmt.Sprint(start, " ", want))
	}
	if count := o.metric("confirm_seconds_count"); count == "0" || count == "absent" {
		t.Errorf("the count of confirms is %s", count)
	}
}

func TestLabelsAreBoundedAndGoToWhatPilesUp(t *testing.T) {
	o := onEmbedded(t, "destinations: [{match: /queue/z.alert, alert_backlog: 1}]")
	c := o.Connect()
	for n := range 600 {
		c.Post(fmt.Sprint("/queue/q", n/2), "")
	}
	c.SendAll("/queue/z.deep", "1", "2", "3")
	c.SendAll("/queue/z.alert", "1")
	eventually(t, func() any { return o.metric("backend_depth") }, 604)
	_, text := o.request("GET", "/metrics", "")
	expect(t, strings.Count(text, "\njmsgate_destination_depth{"), 250)
	expect(t, []string{o.metric("unlabelled"), o.metric(ofQueue("depth", "z.deep")), o.metric(ofQueue("backlog_alert", "z.alert"))}, "[52 3 1]")
}
