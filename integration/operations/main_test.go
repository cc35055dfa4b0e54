// Package operations tests what an operator sees and does: over HTTP on each backend and,
// where a case needs faults or a clock, on the broker of a gateway in memory.
package operations

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"jmsgate/gateway/admin/api"
	"jmsgate/integration/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	individual = "ack:client-individual"
	reject     = "requeue:false"
	inAnHour   = "delivery-delay:3600000"
	listeners  = "listeners: [{url: 'stomp://127.0.0.1:0'}, {url: 'http://127.0.0.1:0'}]\n"
)

var durable = []string{"subscription-name:s", "durable:true", "shared:true"}

// operator is a gateway with calls on its API.
type operator struct {
	*rig.Gateway
	t *testing.T
}

func run(t *testing.T, config string, test func(*testing.T, operator)) {
	t.Parallel()
	for _, backend := range append(rig.Backends(), rig.Fleets()[0]) {
		t.Run(backend.String(), func(t *testing.T) {
			t.Parallel()
			test(t, operator{rig.Start(t, listeners+config, backend), t})
		})
	}
}

func (o operator) client() *api.Client { return &api.Client{URL: "http://" + o.Address(1)} }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func expectAll(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %.40q, want %.40q", got, want)
	}
}

func get[T any](o operator, route api.Route, q api.Query) T {
	o.t.Helper()
	answer, err := api.Call[T](o.t.Context(), o.client(), route, q)
	must(o.t, err)
	return answer
}

func (o operator) do(route api.Route, q api.Query) error {
	return o.client().Do(o.t.Context(), route, q)
}

// work checks how many messages an action did and left.
func (o operator) work(route api.Route, q api.Query, done, skipped int64) {
	o.t.Helper()
	last, err := o.client().Work(o.t.Context(), route, q, nil, nil)
	must(o.t, err)
	expect(o.t, route.Path+", done and skipped", [2]int64{last.Total, last.Skipped}, [2]int64{done, skipped})
}

func (o operator) row(name string) api.Destination {
	o.t.Helper()
	return get[api.Detail](o, api.GetDestination, api.Query{Destination: name}).Destination
}

// pages follows the cursors of a list of messages to its end.
func (o operator) pages(route api.Route, q api.Query) (all []api.Message) {
	o.t.Helper()
	for {
		page := get[api.Messages](o, route, q)
		if all, q.After = append(all, page.Messages...), page.Next; page.Next == "" {
			return all
		}
	}
}

func bodies(messages []api.Message) (all []string) {
	for _, m := range messages {
		all = append(all, string(m.Body))
	}
	return all
}

func numbers(count int) (all []string) {
	for n := range count {
		all = append(all, strconv.Itoa(n))
	}
	return all
}

// eventually is for what the gateway does by itself, and announces to no one.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	deadline := time.After(time.Minute)
	for poll := time.Tick(50 * time.Millisecond); !holds(); {
		select {
		case <-poll:
		case <-deadline:
			t.Fatalf("waited in vain until %s", what)
		}
	}
}
