//go:build integration && linux

package rabbitmq_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/adapters/adaptertest"
	"jmsgate/adapters/rabbitmq"
	"jmsgate/integration/internal/proxy"
	"jmsgate/semantics"
)

// expectClaimOutlasts acknowledges before and during an outage, and expects neither a gap nor a repeat.
func expectClaimOutlasts(r *adaptertest.Rig, name string, begin, end func()) {
	r.Helper()
	messages := adaptertest.Messages("m", 301, 100)
	c := r.Claim(name)
	r.Send(c.Store, messages[:300]...)
	before := c.Expect(messages[:300]...)
	c.Ack(before[0])
	begin()
	meanwhile := r.Start(&semantics.Batch{Acks: c.Acks(before[1], before[299]), SyncAcks: true})
	end()
	r.Must(next(r, meanwhile))
	r.Send(c.Store, messages[300])
	left := slices.Concat(messages[2:299], messages[300:])
	after := c.Expect(left...)
	if after[0].Position != before[2].Position || after[len(after)-1].Position != before[299].Position+1 {
		r.Errorf("the positions are %d to %d", after[0].Position, after[len(after)-1].Position)
	}
	c.Ack(after[1:]...)
	r.Reopen()
	r.Claim(name).Expect(left[0])
}

func TestAClaimOutlastsALostConnection(t *testing.T) {
	for _, kind := range []string{"classic", "quorum"} {
		t.Run(kind, func(t *testing.T) {
			v := node.VHost(t)
			newNative(t, v.URL).declare("q", amqp.Table{"x-queue-type": kind})
			p := proxy.New(t, v.URL)
			expectClaimOutlasts(newRig(t, p.URL), "q", p.Cut, p.Mend)
		})
	}
}

// Each native consumer stands for a gateway that died before the queue had redelivered all.
func TestMessagesThatReturnedAgainAndAgainKeepTheirOrder(t *testing.T) {
	for _, leases := range [][]int{{400, 100}, {400, 100, 50}, {400, 100, 350, 450, 20}} {
		t.Run(fmt.Sprint(leases), func(t *testing.T) {
			v := node.VHost(t)
			r, messages := newRig(t, v.URL), adaptertest.Messages("m", 500, 10)
			r.Send(r.Store("q"), messages...)
			for _, count := range leases {
				n := newNative(t, v.URL)
				must(t, n.Qos(count, 0, false))
				deliveries, err := n.Consume("q", "", false, false, false, false, nil)
				must(t, err)
				for range count {
					next(t, deliveries)
				}
				must(t, n.Close())
				newNative(t, v.URL).awaitWaiting("q", len(messages))
			}
			r.Claim("q").Expect(messages...)
			r.Reopen()
			r.Claim("q").Expect(messages...)
		})
	}
}

func TestAnEndThatIsOutOfReachIsPartial(t *testing.T) {
	p := proxy.New(t, node.VHost(t).URL)
	c := newRig(t, p.URL).Claim("q")
	awaitEnd := func(partial bool) {
		for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			if page, err := c.Read(0, 1); err == nil && !page.More && page.Partial == partial {
				return
			}
		}
		t.Fatalf("no page had Partial %v", partial)
	}
	p.Cut()
	awaitEnd(true)
	p.Mend()
	awaitEnd(false)
}

func TestFailOverBetweenURLs(t *testing.T) {
	v := node.VHost(t)
	first, second := proxy.New(t, v.URL), proxy.New(t, v.URL)
	expectClaimOutlasts(newRig(t, first.URL, second.URL), "q", first.Cut, func() {})
}

func TestAFollowerOutlastsALostConnection(t *testing.T) {
	v := node.VHost(t)
	p := proxy.New(t, v.URL)
	r, other := newRig(t, p.URL), newRig(t, v.URL)
	f := r.Follow("t")
	f.Expect(other.Publish("t", adaptertest.Messages("before", 10, 10)...)...)
	p.Cut()
	meanwhile := other.Publish("t", adaptertest.Messages("meanwhile", 10, 10)...)
	p.Mend()
	f.Expect(meanwhile...)
}

func TestAClaimThatAnotherGatewayTookIsLost(t *testing.T) {
	v := node.VHost(t)
	p := proxy.New(t, v.URL)
	r, other := newRig(t, p.URL), newRig(t, v.URL)
	message := adaptertest.Message("m", 10)
	c := r.Claim("q")
	r.Send(c.Store, message)
	acks := c.Acks(c.Expect(message)...)
	p.Cut()
	acking := r.Start(&semantics.Batch{Acks: acks, SyncAcks: true})
	other.Claim("q").Expect(message)
	p.Mend()
	if err := next(t, acking); err == nil || len(c.Watch.Ended) == 0 || !errors.Is(<-c.Watch.Ended, semantics.ErrClaimed) {
		t.Errorf("an ack through a lost claim gave %v, or came before Lost", err)
	}
}

func TestAnUnreachableBrokerIsNamedWithoutThePassword(t *testing.T) {
	v := node.VHost(t)
	p := proxy.New(t, v.User(".*", ".*", ".*"))
	o := options(t, p.URL)
	o.Timeout = time.Second
	r := adaptertest.NewRig(t, opener(o))
	store := r.Store("q")
	p.Cut()
	address, err := amqp.ParseURI(p.URL)
	must(t, err)
	_, opening := rabbitmq.Open(o)
	sending := r.Try(&semantics.Batch{Sends: adaptertest.Sends(adaptertest.Messages("m", 1, 1), store)})
	for _, err := range []error{opening, sending} {
		if err == nil || !strings.Contains(err.Error(), "cannot connect to RabbitMQ") || strings.Contains(err.Error(), address.Password) {
			t.Errorf("got %v", err)
		}
	}
}
