package admin

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"jmsgate/gateway/admin/api"
)

func TestTheListShowsWhatPilesUp(t *testing.T) {
	onEach(t, "destinations: [{match: '/queue/@.b', alert_backlog: 2}]", func(t *testing.T, o operator) {
		c := o.Connect()
		c.SendAll(o.Queue("a"), "1")
		c.SendAll(o.Queue("b"), "1", "2", "3")
		c.SendAll(o.Queue("c.Deep"), "1", "2")
		all := o.Queue(">")
		eventually(t, func() any { return o.depths(api.Query{Destination: all}) }, "[/queue/a=1 /queue/b=3 /queue/c.Deep=2]")
		expect(t, o.depths(api.Query{Destination: o.Queue("*")}), "[/queue/a=1 /queue/b=3]")
		expect(t, o.depths(api.Query{Destination: all, Search: ".dEEP"}), "[/queue/c.Deep=2]")
		expect(t, o.depths(api.Query{Destination: all, Sort: "depth", Offset: 1, Limit: 1}), "[/queue/c.Deep=2]")
		expect(t, o.depths(api.Query{Destination: all, Offset: 9}), "[]")
		expect(t, get[api.Page[api.Destination]](o, api.ListDestinations, api.Query{Destination: all, Limit: 1}).Total, 3)
		expect(t, []bool{o.detail(o.Queue("a")).Destination.Alert, o.detail(o.Queue("b")).Destination.Alert}, "[false true]")

		summary := get[api.Summary](o, api.GetSummary, api.Query{})
		expect(t, []any{summary.Sent, summary.Alerts, summary.Connections, summary.Backends[0].Up}, "[6 1 1 true]")
	})
}

func TestWatchersOfACrowdEachSeeTheirPartAndTheirChanges(t *testing.T) {
	o := onEmbedded(t, users)
	root, shop, c := o.as("root"), o.as("shop"), o.Connect("login:root", "passcode:root-secret")
	for n := range 1000 {
		c.Post(fmt.Sprint("/queue/a", n), "")
	}
	c.SendAll("/queue/orders", "1", "2")
	top := api.Query{Sort: "depth", Limit: 2}
	eventually(t, func() any { return get[api.Summary](root, api.GetSummary, api.Query{}).Depth }, 1002)
	expect(t, shop.depths(top), "[/queue/orders=2]")
	expect(t, root.depths(top), "[/queue/orders=2 /queue/a0=1]")
	root.work(api.Purge, api.Query{Destination: "/queue/orders"})
	expect(t, root.depths(top), "[/queue/a0=1 /queue/a1=1]")
}

func TestADestinationShowsItsConsumersAndAConnectionCanBeClosed(t *testing.T) {
	o := onEmbedded(t, "")
	sub := o.Connect("client-id:till").Subscribe("/queue/a", "ack:client", "selector:n > 1", "prefetch-count:5")
	o.send("/queue/a", api.Message{Body: api.Text("two"), Properties: []api.Property{{Name: api.Text("n"), Value: api.Text("2")}}})
	sub.Take("two")
	detail := o.detail("/queue/a")
	consumer := detail.Consumers[0]
	expect(t, []any{consumer.ClientID, consumer.Selector, consumer.InFlight, consumer.Prefetch, detail.DeadLetter}, "[till n > 1 1 5 /queue/DLQ.a]")
	expect(t, get[api.Page[api.Connection]](o, api.ListConnections, api.Query{Search: "till"}).Items[0].ID, consumer.Connection)

	check(t, o.try(api.CloseConnection, api.Query{ID: consumer.Connection}))
	sub.ExpectError("operator")
	for _, id := range []string{"", "999", "1@127.0.0.1:1"} {
		expectRefusal(t, o.try(api.CloseConnection, api.Query{ID: id}), http.StatusNotFound, "no connection")
	}
}

func TestASubscriptionsBacklogCanBeSeenPurgedAndDeleted(t *testing.T) {
	o := onEmbedded(t, "")
	o.subscribeDurably("billing", o.Topic("prices"))
	o.Connect().SendAll(o.Topic("prices"), "1", "2")
	billing := api.Query{Subscription: "billing"}
	eventually(t, func() any { return o.bodies(api.Browse, billing) }, "[1 2]")
	eventually(t, func() any { return o.depths(api.Query{Destination: o.Topic(">")}) }, "[/topic/prices=2]")
	expect(t, o.detail(o.Topic("prices")).Subscriptions[0].Name, "billing")

	expect(t, o.work(api.Purge, billing).Total, 2)
	expect(t, o.bodies(api.Browse, billing), "[]")
	check(t, o.try(api.DeleteSubscription, billing))
	expect(t, get[api.Page[api.Subscription]](o, api.ListSubscriptions, api.Query{}).Total, 0)
}

func TestAMistypedNameGetsASuggestionAndMakesNothing(t *testing.T) {
	o := onEmbedded(t, "")
	o.Connect().SendAll("/queue/orders", "1")
	for _, route := range []api.Route{api.ListDestinations, api.GetDestination, api.DeleteDestination, api.Pause, api.Browse, api.Explain, api.Purge, api.Redrive, api.Export} {
		refusal := expectRefusal(t, o.try(route, api.Query{Destination: "/queue/odrers"}), http.StatusNotFound, `did you mean "/queue/orders"`)
		expect(t, refusal.Suggestion, "/queue/orders")
	}
	expectRefusal(t, o.try(api.Browse, api.Query{Destination: "orders"}), http.StatusBadRequest, `did you mean "/queue/orders"`)
	expect(t, expectRefusal(t, o.try(api.Browse, api.Query{Destination: "/queue/x"}), http.StatusNotFound, "/queue/x").Suggestion, "")
	expect(t, o.depths(api.Query{}), "[/queue/orders=1]")

	o.Connect("client-id:till").Subscribe("/topic/a", "subscription-name:billing", "durable:true")
	expectRefusal(t, o.try(api.Browse, api.Query{Subscription: "biling"}), http.StatusNotFound, `did you mean "billing"`)
	expectRefusal(t, o.try(api.Browse, api.Query{Subscription: "billing"}), http.StatusNotFound, `"till"`)
}

func TestBridgesAreListedWithoutPasswords(t *testing.T) {
	remote := onEmbedded(t, "")
	o := onEmbedded(t, "bridges: [{name: out, from: /queue/a, to: {url: 'stomp://u:hunter2@"+remote.Address(0)+"', destination: /queue/b}}]")
	o.Connect().SendAll("/queue/a", "1")
	eventually(t, func() any {
		b := get[api.Page[api.Bridge]](o, api.ListBridges, api.Query{}).Items[0]
		return []any{b.Name, b.State, b.Moved}
	}, "[out running 1]")
	if _, text := o.request("GET", "/api/bridges", ""); strings.Contains(text, "hunter2") {
		t.Errorf("the password is in %s", text)
	}
}

func TestExplainNamesAnInterruptedBridge(t *testing.T) {
	refusing := onEmbedded(t, users)
	o := onEmbedded(t, "bridges: [{name: out, from: /queue/a, to: {url: 'stomp://"+refusing.Address(0)+"', destination: /queue/b}}]")
	o.Connect().SendAll("/queue/a", "1")
	o.Connect().SendAll("/queue/b", "1")
	notes := func(queue string) string {
		return strings.Join(get[api.Explanation](o, api.Explain, api.Query{Destination: queue}).Notes, " ")
	}
	eventually(t, func() any { return strings.Contains(notes("/queue/a"), "The bridge out reads it, and is interrupted") }, true)
	expect(t, notes("/queue/b"), "It has no consumer.")
}

func TestJSONOfTheWrongShapeIsToldTheRightOne(t *testing.T) {
	o := onEmbedded(t, "")
	for body, words := range map[string]string{`{"properties":{"a":"b"}}`: "must be a list such as", `{"priority":"high"}`: "priority cannot be the JSON string"} {
		if _, text := o.request("POST", "/api/messages?destination=/queue/a", body); !strings.Contains(text, words) {
			t.Errorf("%s: got %s", body, text)
		}
	}
}

func TestEveryRouteIsServed(t *testing.T) {
	o := onEmbedded(t, "")
	for _, route := range api.Routes {
		if response, text := o.request(route.Method, route.Path, ""); response.StatusCode > http.StatusNotFound || strings.Contains(text, "no route") {
			t.Errorf("%s: %s %s", route.Pattern(), response.Status, text)
		}
	}
	for path, words := range map[string]string{"/api/destinationz": `did you mean \"/api/destination`, "/api/purge": "takes POST", "/api/openapi.json": `"openapi":"3.1.0"`, "/": "<html"} {
		if _, text := o.request("GET", path, ""); !strings.Contains(text, words) {
			t.Errorf("%s: %.300s, want %s", path, text, words)
		}
	}
}
