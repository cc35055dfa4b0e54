//go:build integration && linux

package fleet

import (
	"fmt"
	"testing"

	"jmsgate/gateway/admin/api"
	"jmsgate/integration/internal/rig"
	"jmsgate/internal/selfsigned"
)

func TestAnOperatorSeesAndActsFromAnyMember(t *testing.T) {
	onEachBroker(t, func(t *testing.T, b rig.Backend) {
		cert, key, err := selfsigned.Write(t.TempDir())
		must(t, err)
		secured := fmt.Sprintf("fleet: {listen: '127.0.0.1:0', secret: shared, tls: {cert: %q, key: %q, ca: %[1]q}}\n", cert, key)
		owner := rig.Start(t, listeners+secured, b)
		second, third := owner.Twin(), owner.Twin()
		queue, o := owner.Queue("q"), operate(t, third)
		own(owner, queue)
		holder := second.Subscribe(queue, individual, "prefetch-count:1")
		holder.SendAll(queue, "held", "a", "b")
		held := holder.Take("held")

		if got := o.reachable(); got != 3 {
			t.Errorf("%d members are in reach", got)
		}
		eventually(t, "the counts are those of all members", func() bool {
			got := o.counts(queue)
			return got.Depth == 3 && got.InFlight == 1 && got.Consumers == 2 && got.Sent == 3
		})
		if got := list[api.Connection](o, api.ListConnections, api.Query{}); len(got) != 2 || got[0].Member == got[1].Member {
			t.Errorf("the connections are %+v", got)
		}
		purged, err := o.Work(t.Context(), api.Purge, api.Query{Destination: queue}, nil, nil)
		if must(t, err); purged.Total != 2 {
			t.Errorf("the purge did %+v", purged)
		}
		held.Ack()
		expectBodies(t, second, holder, queue)
	})
}
