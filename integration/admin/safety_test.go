package admin

import (
	"net/http"
	"strings"
	"testing"

	"jmsgate/gateway/admin/api"
)

func TestAPageFromAnotherSiteCanNeitherReadNorChange(t *testing.T) {
	o := onEmbedded(t, "")
	o.Connect().SendAll("/queue/a", "1")
	for _, headers := range [][]string{
		{"Sec-Fetch-Site:cross-site"},
		{"Sec-Fetch-Site:same-site", "Origin:http://127.0.0.1:3000"},
		{"Origin:https://other.example"},
		{"Origin:null"},
		{"Host:other.example", "Origin:http://other.example", "Sec-Fetch-Site:same-origin"},
		{"Host:127.0.0.1.other.example"},
		{"Host:printer.local"},
	} {
		for _, route := range append([]api.Route{{Method: "GET", Path: "/metrics"}}, api.Routes...) {
			response, _ := o.request(route.Method, route.Path+"?destination=/queue/a", "", headers...)
			if response.StatusCode != http.StatusForbidden || response.Header.Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%s with %v: %s %v", route.Pattern(), headers, response.Status, response.Header)
			}
		}
	}
	o.ExpectQueue("/queue/a", "1")
}

func TestTheConsolesOwnRequestsAndLinksToItPass(t *testing.T) {
	o := onEmbedded(t, "")
	for _, header := range []string{"Origin:" + o.api.URL, "Sec-Fetch-Site:same-origin", "Sec-Fetch-Site:none", "Host:LOCALHOST:9", "Host:[::1]:9", "Host:jms.example.com"} {
		expect(t, []any{header, o.status("POST", "/api/purge?destination=/queue/>", "", header)}, []any{header, http.StatusOK})
	}
	response, _ := o.request("GET", "/", "", "Sec-Fetch-Site:cross-site")
	expect(t, response.StatusCode, http.StatusOK)
	expect(t, strings.Contains(response.Header.Get("Content-Security-Policy"), "frame-ancestors 'none'"), true)
	expect(t, response.Header.Get("X-Content-Type-Options"), "nosniff")
}

const users = `users:
  - {name: root, password: root-secret, admin: true}
  - {name: shop, password: shop-secret, send: [/queue/orders], receive: [/queue/orders, /topic/prices]}
  - {name: team, password: team-secret, admin: [/queue/DLQ.>], receive: [/topic/prices]}
  - {name: watch, password: watch-secret, monitor: true}
`

func TestEveryRouteNeedsALoginButHealthChecksDoNot(t *testing.T) {
	o := onEmbedded(t, users)
	for _, route := range append([]api.Route{{Method: "GET", Path: "/metrics"}}, api.Routes...) {
		response, _ := o.request(route.Method, route.Path, "")
		expect(t, []any{route.Path, response.StatusCode, response.Header.Get("WWW-Authenticate") != ""}, []any{route.Path, http.StatusUnauthorized, true})
	}
	response, _ := o.request("GET", "/api/whoami", "", "X-Requested-With:console")
	expect(t, response.Header.Get("WWW-Authenticate"), "")
	expect(t, []int{o.status("GET", "/healthz", ""), o.status("GET", "/readyz", ""), o.status("GET", "/", "")}, "[200 200 200]")
	expect(t, []int{o.status("GET", "/healthz", "", "Host:other.example"), o.status("GET", "/readyz", "", "Host:other.example")}, "[200 200]")
	expect(t, get[api.Identity](o.as("root"), api.WhoAmI, api.Query{}).Admin, true)
	expectRefusal(t, o.as("stranger").try(api.WhoAmI, api.Query{}), http.StatusUnauthorized, "wrong login")
}

func TestAUserNeitherSeesNorTouchesWhatIsNotTheirs(t *testing.T) {
	o := onEmbedded(t, users+"bridges: [{name: audit, from: /queue/payroll.out, to: /queue/payroll.in}]")
	root, shop := o.Connect("login:root", "passcode:root-secret", "client-id:payroll"), o.as("shop")
	root.SendAll("/queue/payroll", "payroll")
	root.Send("/queue/payroll", "payroll", "delivery-delay:3600000")
	root.Subscribe("/topic/prices", "subscription-name:payroll", "durable:true", "ack:client")
	root.Subscribe("/queue/orders", "selector:false")
	shop.send("/queue/orders", api.Message{Properties: []api.Property{{Name: api.Text("JMSXUserID"), Value: api.Text("root")}}})
	expect(t, string(shop.messages(api.Browse, api.Query{Destination: "/queue/orders"})[0].Properties[0].Value), "shop")

	for _, path := range []string{
		"/metrics", "/api/destinations", "/api/subscriptions", "/api/connections", "/api/bridges", "/api/delayed", "/api/export",
		"/api/destination?destination=/queue/orders", "/api/destinations?destination=/queue/payrol", "/api/messages?destination=payrol", "/api/messages?subscription=payrol",
	} {
		if _, text := shop.request("GET", path, ""); strings.Contains(text, "payroll") {
			t.Errorf("%s shows %.2000s", path, text)
		}
	}
	for _, route := range []api.Route{api.GetDestination, api.Browse, api.Explain, api.Send, api.Export} {
		for _, name := range []string{"/queue/payroll", "/queue/absent", "/queue/>"} {
			expectRefusal(t, shop.try(route, api.Query{Destination: name}), http.StatusForbidden, "not authorized")
		}
	}
	for _, route := range []api.Route{api.DeleteDestination, api.Pause, api.Resume, api.Purge, api.Redrive, api.CancelDelayed} {
		expectRefusal(t, shop.try(route, api.Query{Destination: "/queue/orders"}), http.StatusForbidden, "not authorized")
	}
	for _, route := range []api.Route{api.CancelDelayed, api.CloseConnection, api.Restore, api.ListBridges, api.ListMembers} {
		expectRefusal(t, o.as("team").try(route, api.Query{}), http.StatusForbidden, "not authorized")
	}
	for _, route := range []api.Route{api.Browse, api.Purge, api.DeleteSubscription} {
		expectRefusal(t, shop.try(route, api.Query{Subscription: "payroll", ClientID: "payroll"}), http.StatusNotFound, "no durable")
	}
}

func TestRedriveNeedsTheRightToSendToEachTarget(t *testing.T) {
	o := onEmbedded(t, users)
	sub := o.Connect("login:root", "passcode:root-secret").Subscribe("/queue/payroll", "ack:client")
	sub.SendAll("/queue/payroll", "1")
	sub.Take("1").Nack("requeue:false")
	q := api.Query{Destination: "/queue/DLQ.payroll"}
	last := o.as("team").work(api.Redrive, q)
	expect(t, []any{last.Total, last.Skipped, strings.Contains(last.SkipReason, "not authorized")}, "[0 1 true]")
	q.To = "/queue/orders"
	expectRefusal(t, o.as("team").try(api.Redrive, q), http.StatusForbidden, "/queue/orders")
}

func TestAMonitorSeesEveryListAndNoMessage(t *testing.T) {
	o := onEmbedded(t, users+"bridges: [{name: audit, from: /queue/out, to: /queue/in}]")
	root, watch := o.Connect("login:root", "passcode:root-secret", "client-id:till"), o.as("watch")
	o.Connect("login:shop", "passcode:shop-secret").Subscribe("/topic/prices", "subscription-name:billing", "durable:true", "shared:true").Disconnect()
	root.SendAll("/queue/orders", "hush")
	root.SendAll("/topic/prices", "hush")
	root.Send("/queue/orders", "hush", "delivery-delay:3600000")

	eventually(t, func() any { return watch.depths(api.Query{Destination: "/topic/prices"}) }, "[/topic/prices=1]")
	for path, words := range map[string]string{
		"/metrics": "billing", "/api/subscriptions": "billing", "/api/destination?destination=/topic/prices": "billing",
		"/api/destinations?limit=9": "orders", "/api/connections": "till", "/api/bridges": "audit", "/api/members": "items",
		"/api/delayed": "messages", "/api/export": `"end"`,
	} {
		if _, text := watch.request("GET", path, ""); !strings.Contains(text, words) || strings.Contains(text, "hush") {
			t.Errorf("%s shows %.2000s", path, text)
		}
	}
	for _, route := range []api.Route{api.Browse, api.Explain, api.Send, api.Export, api.Purge, api.Pause, api.DeleteDestination} {
		expectRefusal(t, watch.try(route, api.Query{Destination: "/queue/orders"}), http.StatusForbidden, "not authorized")
	}
	for _, route := range []api.Route{api.Browse, api.Explain, api.Purge, api.DeleteSubscription} {
		expectRefusal(t, watch.try(route, api.Query{Subscription: "billing"}), http.StatusForbidden, "not authorized")
	}
}

func TestAnExportThatWouldLackAnothersSubscriptionIsRefused(t *testing.T) {
	o := onEmbedded(t, users)
	o.Connect("login:shop", "passcode:shop-secret").Subscribe("/topic/prices", "subscription-name:billing", "durable:true", "shared:true")
	for _, pattern := range []string{"", "/topic/prices"} {
		expectRefusal(t, o.as("team").try(api.Export, api.Query{Destination: pattern}), http.StatusForbidden, "another's durable subscription")
		expect(t, strings.Contains(o.as("shop").export(pattern), "billing"), true)
	}
	check(t, o.as("team").try(api.Export, api.Query{Destination: "/queue/DLQ.>"}))
}
