//go:build integration

package nemesis

import (
	"fmt"
	"math/rand/v2"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"jmsgate/integration/internal/proxy"
	"jmsgate/integration/nemesis/history"
)

// kind is a way to break something.
type kind struct {
	name string
	// share is how many of a hundred faults are of this kind.
	share   int
	inflict func(*fault) (mend func())
	// A fault is held for a random time up to longest or, with none, until every place is served in spite of it.
	longest time.Duration
	// ofBroker says that the brokers, and not the fleet, decide how long that takes.
	ofBroker bool
}

var kinds = []kind{
	{name: "kill", share: 15, inflict: kill},
	{name: "kill-briefly", share: 8, inflict: kill, longest: time.Second},
	{name: "terminate", share: 16, inflict: terminate},
	{name: "pause", share: 8, inflict: pause},
	{name: "pause-briefly", share: 9, inflict: pause, longest: 5 * time.Second},
	{name: "isolate", share: 6, inflict: onLinks(everyLink, cut)},
	{name: "cut-peers", share: 8, inflict: onLinks(peerLinks, cut), longest: 6 * time.Second},
	{name: "slow-peers", share: 5, inflict: onLinks(peerLinks, slow), longest: 3 * time.Second},
	{name: "cut-broker", share: 6, inflict: onLinks(brokerLinks, cut)},
	{name: "cut-broker-briefly", share: 7, inflict: onLinks(brokerLinks, cut), longest: 4 * time.Second},
	{name: "slow-broker", share: 5, inflict: onLinks(brokerLinks, slow), longest: 3 * time.Second},
	{name: "restart-node", share: 3, inflict: onNode(node.Terminate), longest: time.Second, ofBroker: true},
	{name: "lose-node", share: 3, inflict: onNode(node.Kill), ofBroker: true},
	{name: "restart-cluster", share: 1, inflict: killCluster, longest: time.Second, ofBroker: true},
}

// fault is one that is being inflicted.
type fault struct {
	*history.Fault
	*world
	random *rand.Rand
	// removed is the gateway that the load balancer avoids, if any.
	removed *gateway
}

// victim picks a gateway, and takes it out of service.
func (f *fault) victim() int {
	i := f.random.IntN(len(f.gateways))
	f.Gateways, f.Detail, f.removed = []int{i}, fmt.Sprint("gateway ", i), f.gateways[i]
	f.removed.inService.Store(false)
	return i
}

func kill(f *fault) (mend func()) {
	g := f.gateways[f.victim()]
	g.kill()
	return g.start
}

func terminate(f *fault) (mend func()) {
	g := f.gateways[f.victim()]
	g.terminate()
	return g.start
}

func pause(f *fault) (mend func()) {
	g := f.gateways[f.victim()]
	f.Deposes = true
	g.signal(syscall.SIGSTOP)
	return func() { g.signal(syscall.SIGCONT) }
}

func onLinks(pick func(*fault) []*proxy.Link, harm func(*fault) func(*proxy.Link)) func(*fault) func() {
	return func(f *fault) (mend func()) {
		links, harm := pick(f), harm(f)
		f.Deposes = true
		for _, link := range links {
			harm(link)
		}
		return func() {
			for _, link := range links {
				link.Mend()
			}
		}
	}
}

func everyLink(f *fault) []*proxy.Link { return f.network.around(f.victim()) }

func brokerLinks(f *fault) []*proxy.Link { return f.network.toBrokers(f.victim()) }

func peerLinks(f *fault) []*proxy.Link {
	f.Gateways = f.random.Perm(len(f.gateways))[:2]
	f.Detail = fmt.Sprint("gateways ", f.Gateways)
	return f.network.between(f.Gateways[0], f.Gateways[1])
}

func cut(f *fault) func(*proxy.Link) {
	if f.random.IntN(2) == 0 {
		f.Detail += ", with a reset"
		return (*proxy.Link).Cut
	}
	f.Detail += ", silently"
	return (*proxy.Link).Stall
}

func slow(f *fault) func(*proxy.Link) {
	delay := time.Duration(50+f.random.IntN(400)) * time.Millisecond
	f.Detail += fmt.Sprint(", by ", delay)
	return func(link *proxy.Link) { link.Slow(delay) }
}

func onNode(end func(node)) func(*fault) func() {
	return func(f *fault) (mend func()) {
		i := f.random.IntN(len(f.cluster.nodes))
		f.Detail = fmt.Sprint("node ", i)
		return f.endNodes(end, f.cluster.nodes[i])
	}
}

func killCluster(f *fault) (mend func()) { return f.endNodes(node.Kill, f.cluster.nodes...) }

// endNodes touches every gateway, since any may have had a send under way there.
func (f *fault) endNodes(end func(node), nodes ...node) (mend func()) {
	f.Deposes = true
	for i := range f.gateways {
		f.Gateways = append(f.Gateways, i)
	}
	for _, n := range nodes {
		end(n)
	}
	return func() {
		var starting errgroup.Group
		for _, n := range nodes {
			starting.Go(func() error { return n.Restart(f.t.Context()) })
		}
		must(f.t, starting.Wait())
		f.awaitWholeCluster()
	}
}
