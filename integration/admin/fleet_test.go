package admin

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"jmsgate/gateway/admin/api"
	"jmsgate/integration/internal/rig"
)

const fleet = "fleet: {listen: '127.0.0.1:0', secret: a-secret-for-the-tests-alone}\n"

func onFleet(t *testing.T, backends []rig.Backend, config string, test func(t *testing.T, a, b operator)) {
	rig.RunOn(t, backends, listeners+fleet+config, func(t *testing.T, g *rig.Gateway) {
		a, b := operate(t, g), operate(t, g.Twin())
		for _, o := range []operator{a, b} {
			eventually(t, func() any {
				members := get[api.Page[api.Member]](o, api.ListMembers, api.Query{}).Items
				return len(members) == 2 && members[1].Reachable
			}, true)
		}
		test(t, a, b)
	})
}

func TestAnyMemberShowsAndOperatesTheWholeFleet(t *testing.T) {
	onFleet(t, rig.Brokers(), "", func(t *testing.T, owner, other operator) {
		queue := api.Query{Destination: owner.Queue("a")}
		sub := owner.Connect("client-id:till").Subscribe(queue.Destination, "selector:wanted")
		sub.SendAll(queue.Destination, "1", "2")
		other.send(queue.Destination, api.Message{Body: api.Text("3")})
		other.send(queue.Destination, api.Message{Body: api.Text("later"), DeliveryTime: 1 << 42})

		for _, o := range []operator{owner, other} {
			eventually(t, func() any {
				d := o.detail(queue.Destination).Destination
				return []int64{d.Depth, d.Sent, d.Consumers, d.Delayed}
			}, "[3 3 1 1]")
			expect(t, o.bodies(api.Browse, api.Query{Destination: queue.Destination, Limit: 2}), "[1 2 3]")
			expect(t, len(o.messages(api.ListDelayed, api.Query{})), 1)
			expect(t, strings.Count(o.export(owner.Queue(">")), `"body"`), 4)
		}
		check(t, other.try(api.Pause, queue))
		expect(t, owner.detail(queue.Destination).Destination.Paused, true)
		expect(t, other.work(api.Purge, api.Query{Destination: owner.Queue(">")}).Total, 3)
		expectRefusal(t, other.try(api.DeleteDestination, queue), http.StatusConflict, "consumer")

		guest := other.Connect("client-id:guest").Subscribe(queue.Destination)
		consumers := other.detail(queue.Destination).Consumers
		expect(t, []any{len(consumers), other.detail(queue.Destination).Destination.Consumers}, "[2 2]")
		for _, consumer := range consumers {
			check(t, other.try(api.CloseConnection, api.Query{ID: consumer.Connection}))
			map[string]*rig.Subscription{"till": sub, "guest": guest}[consumer.ClientID].ExpectError("operator")
		}
	})
}

func TestASubscriptionIsOneAcrossTheFleetAndOutlivesAMember(t *testing.T) {
	onFleet(t, []rig.Backend{rig.Kafka}, "", func(t *testing.T, maker, other operator) {
		maker.subscribeDurably("billing", maker.Topic("a"))
		other.Connect().SendAll(maker.Topic("a"), "1", "2")
		eventually(t, func() any { return other.depths(api.Query{Destination: maker.Topic("a")}) }, "[/topic/a=2]")
		expect(t, get[api.Page[api.Subscription]](other, api.ListSubscriptions, api.Query{}).Total, 1)
		maker.Stop()
		expect(t, strings.Count(other.export(maker.Topic(">")), `"body"`), 2)
		expect(t, other.work(api.Purge, api.Query{Subscription: "billing"}).Total, 2)
	})
}

// It is here since a member of a fleet, with a bridge, has every metric.
func TestAlertRulesAndDocsNameRealMetrics(t *testing.T) {
	onFleet(t, []rig.Backend{rig.Kafka}, "bridges: [{name: b, from: /queue/@.a, to: /queue/@.b}]", func(t *testing.T, o, _ operator) {
		_, metrics := o.request("GET", "/metrics", "")
		for _, file := range []string{"../../deploy/prometheus/alerts.yaml", "../../docs/monitoring.md"} {
			text, err := os.ReadFile(file)
			check(t, err)
			names := regexp.MustCompile(`jmsgate_[a-z_]*[a-z]\b`).FindAllString(string(text), -1)
			expect(t, len(names) > 5, true)
			for _, name := range names {
				if !regexp.MustCompile(`(?m)^(# TYPE )?` + name + `[ {]`).MatchString(metrics) {
					t.Errorf("%s names %s, which is no metric", file, name)
				}
			}
		}
	})
}
