package admin

import (
	"net/http"
	"strings"
	"testing"

	"jmsgate/gateway/admin/api"
)

func TestBrowsingPagesAndSelectsAndTakesNothing(t *testing.T) {
	o := onEmbedded(t, "")
	queue, c := o.Queue("a"), o.Connect()
	for _, n := range []string{"1", "2", "3", "4", "5"} {
		c.Send(queue, n, "n:"+n)
	}
	expect(t, len(get[api.Messages](o, api.Browse, api.Query{Destination: queue, Limit: 2}).Messages), 2)
	expect(t, o.bodies(api.Browse, api.Query{Destination: queue, Limit: 2}), "[1 2 3 4 5]")
	expect(t, o.bodies(api.Browse, api.Query{Destination: queue, Limit: 1, Selector: "n > 3"}), "[4 5]")
	third := o.messages(api.Browse, api.Query{Destination: queue})[2]
	expect(t, o.bodies(api.Browse, api.Query{Destination: queue, ID: string(third.ID)}), "[3]")
	expect(t, expectRefusal(t, o.try(api.Browse, api.Query{Destination: queue, Selector: "n >"}), http.StatusBadRequest, "selector").Position, 4)
	o.ExpectQueue(queue, "1", "2", "3", "4", "5")
}

func TestALongBodyIsCutBetweenCharacters(t *testing.T) {
	o := onEmbedded(t, "")
	o.Connect().SendAll("/queue/a", "aééé")
	m := o.messages(api.Browse, api.Query{Destination: "/queue/a", MaxBody: 4})[0]
	expect(t, []any{string(m.Body), m.BodySize, m.Truncated}, "[aé 7 true]")
}

func TestASentMessageReachesAConsumerWithItsTypes(t *testing.T) {
	o := onEmbedded(t, "")
	sub := o.Subscribe(o.Queue("a"), "selector:big = 9007199254740993")
	sent, err := o.api.Send(t.Context(), api.Query{Destination: o.Queue("a")}, api.Message{
		Body: api.Text("hello"), Priority: new(uint8(7)), CorrelationID: api.Text("c1"),
		Properties: []api.Property{{Name: api.Text("big"), Type: "long", Value: api.Text("9007199254740993")}},
	})
	check(t, err)
	sub.Take("hello").Has("message-id:"+sent.ID, "priority:7", "correlation-id:c1", "persistent:true")
}

func TestABadSendIsRefusedWithItsCause(t *testing.T) {
	o := onEmbedded(t, "limits: {max_message_size: 1KiB}\ndestinations: [{match: /queue/a, max_backlog: 1}]")
	for body, words := range map[string]string{
		``:                         "cut off",
		`{"bdy": "x"}`:             "bdy",
		`{"body": 1}`:              "must be a string",
		`{} {}`:                    "more after",
		"{\"body\": \"\xff\"}":     "not UTF-8",
		`{"priority": 10}`:         "priority 10",
		`{"body_kind": "map"}`:     "map body",
		`{"body_kind": "sausage"}`: "sausage",
		`{"properties": [{"name": "n", "type": "byte", "value": "128"}]}`: "no byte",
		`{"properties": [{"name": "n", "type": "date"}]}`:                 "unknown type",
		`{"body": "` + strings.Repeat("x", 1025) + `"}`:                   "the limit is 1024",
	} {
		if response, text := o.request("POST", "/api/messages?destination=/queue/a", body); response.StatusCode/100 != 4 || !strings.Contains(text, words) {
			t.Errorf("%.80s: %s %s, want %q", body, response.Status, text, words)
		}
	}
	expect(t, o.status("POST", "/api/messages?destination=/queue/a", strings.Repeat(" ", 2<<20), "Expect:100-continue"), http.StatusRequestEntityTooLarge)
	expect(t, o.status("POST", "/api/messages?destination=/queue/a", `{"body": "1"}`), http.StatusOK)
	expect(t, o.status("POST", "/api/messages?destination=/queue/a", `{"body": "2"}`), http.StatusTooManyRequests)
	expect(t, o.depths(api.Query{Destination: "/queue/a"}), []string{"/queue/a=1"})
}

func TestExplainNamesTheMistakeAndThePause(t *testing.T) {
	o := onEmbedded(t, "")
	o.Subscribe("/queue/a", "selector:kind = 'ORDER'")
	o.Connect().Send("/queue/a", "1", "kind:order")
	check(t, o.try(api.Pause, api.Query{Destination: "/queue/a"}))
	answer := get[api.Explanation](o, api.Explain, api.Query{Destination: "/queue/a"})
	expect(t, []any{answer.Selector, answer.Examined, answer.Matched}, "[kind = 'ORDER' 1 0]")
	expect(t, strings.Contains(answer.Messages[0].Terms[0].Hint, "letter case"), true)
	expect(t, strings.Contains(answer.Notes[0], "paused"), true)
	expect(t, get[api.Explanation](o, api.Explain, api.Query{Destination: "/queue/a", Selector: "kind = 'order'"}).Matched, 1)
}

func TestDelayedMessagesAreListedByTimeAndCancelled(t *testing.T) {
	o := onEmbedded(t, "")
	c := o.Connect()
	c.Send(o.Queue("a"), "late", "delivery-delay:7200000")
	c.Send(o.Queue("b"), "other", "delivery-delay:5400000")
	_, err := o.api.Send(t.Context(), api.Query{Destination: o.Queue("a"), Delay: 3600000}, api.Message{Body: api.Text("early")})
	check(t, err)
	eventually(t, func() any { return o.bodies(api.ListDelayed, api.Query{Limit: 1}) }, "[early other late]")

	expect(t, o.work(api.CancelDelayed, api.Query{Destination: o.Queue("a"), DryRun: true}).Total, 2)
	expect(t, o.work(api.CancelDelayed, api.Query{Destination: o.Queue("a")}).Total, 2)
	expect(t, o.bodies(api.ListDelayed, api.Query{}), "[other]")
}
