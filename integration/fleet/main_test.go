//go:build integration && linux

// Package fleet tests what makes several gateways one broker, beyond the behaviour suite:
// that work moves when a member goes, and that an operator sees the whole from any.
package fleet

import (
	"net/http"
	"testing"
	"time"

	"jmsgate/gateway/admin/api"
	"jmsgate/integration/internal/rig"
)

func TestMain(m *testing.M) {
	rig.RunAtOnce(4)
	rig.Main(m)
}

const (
	listeners = "listeners: [{url: 'stomp://127.0.0.1:0'}, {url: 'http://127.0.0.1:0'}]\n"

	adminListener rig.Listener = 1
	individual                 = "ack:client-individual"
)

func onEachBroker(t *testing.T, test func(*testing.T, rig.Backend)) {
	t.Parallel()
	for _, b := range rig.Brokers() {
		t.Run(b.Name, func(t *testing.T) {
			t.Parallel()
			test(t, b.InFleet(1))
		})
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// own makes a member the owner of a queue, by a first consumer that takes nothing.
func own(g *rig.Gateway, queue string) *rig.Subscription {
	return g.Subscribe(queue, "selector:absent IS NOT NULL")
}

// expectBodies is ExpectOnly without delivery counts, which a change of owner may raise on RabbitMQ.
func expectBodies(t *testing.T, g *rig.Gateway, s *rig.Subscription, destination string, want ...string) {
	t.Helper()
	s.Mark(destination)
	for _, body := range append(want, rig.Marker) {
		m := s.Next()
		if m.Body != body || g.Backend.Name == "kafka" && m.Label() != body {
			t.Fatalf("got %q from %s, want %q", m.Label(), destination, body)
		}
		m.Ack()
	}
}

// operator calls the API of one member.
type operator struct {
	*api.Client
	t testing.TB
}

func operate(t testing.TB, g *rig.Gateway) operator {
	return operator{&api.Client{URL: "http://" + g.Address(adminListener)}, t}
}

func list[T any](o operator, route api.Route, q api.Query) []T {
	o.t.Helper()
	page, err := api.Call[api.Page[T]](o.t.Context(), o.Client, route, q)
	must(o.t, err)
	return page.Items
}

func (o operator) counts(destination string) (sum api.Counts) {
	o.t.Helper()
	for _, row := range list[api.Destination](o, api.ListDestinations, api.Query{Destination: destination}) {
		sum.Add(row.Counts)
	}
	return sum
}

func (o operator) do(route api.Route, destination string) {
	o.t.Helper()
	must(o.t, o.Do(o.t.Context(), route, api.Query{Destination: destination}))
}

func (o operator) reachable() (count int) {
	o.t.Helper()
	for _, member := range list[api.Member](o, api.ListMembers, api.Query{}) {
		if member.Reachable {
			count++
		}
	}
	return count
}

func (o operator) readiness() (status int) {
	o.t.Helper()
	response, err := http.Get(o.URL + "/readyz")
	must(o.t, err)
	defer response.Body.Close()
	return response.StatusCode
}
