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

// leaseAndDie stands for a gateway that ends with the first messages of q leased.
func leaseAndDie(t *testing.T, url string, count, depth int) {
	n := newNative(t, url)
	must(t, n.Qos(count, 0, false))
	deliveries, err := n.Consume("q", "", false, false, false, false, nil)
	must(t, err)
	for range count {
		next(t, deliveries)
	}
	must(t, n.Close())
	newNative(t, url).awaitWaiting("q", depth)
}

func TestMessagesThatReturnedAgainAndAgainKeepTheirOrder(t *testing.T) {
	for _, leases := range [][]int{{400, 100}, {400, 100, 50}, {400, 100, 350, 450, 20}} {
		t.Run(fmt.Sprint(leases), func(t *testing.T) {
			v := node.VHost(t)
			r, messages := newRig(t, v.URL), adaptertest.Messages("m", 500, 10)
			r.Send(r.Store("q"), messages...)
			for _, count := range leases {
				leaseAndDie(t, v.URL, count, len(messages))
			}
			r.Claim("q").Expect(messages...)
			r.Reopen()
			r.Claim("q").Expect(messages...)
		})
	}
}

func TestASendersOwnCountOfReturnsReordersNothing(t *testing.T) {
	for _, kind := range []string{"classic", "quorum"} {
		t.Run(kind, func(t *testing.T) {
			v := node.VHost(t)
			n, counts := newNative(t, v.URL), []int64{1, 3, 2}
			n.declare("q", amqp.Table{"x-queue-type": kind})
			for _, count := range counts {
				n.publish("", "q", amqp.Publishing{Body: []byte{byte(count)}, Headers: amqp.Table{"x-delivery-count": count}})
			}
			leaseAndDie(t, v.URL, len(counts), len(counts))
			for i, entry := range newRig(t, v.URL).Claim("q").Await(len(counts)) {
				if got := entry.Message.Body()[0]; int64(got) != counts[i] {
					t.Errorf("message %d has the body %d, want %d", i, got, counts[i])
				}
			}
		})
	}
}

func TestReturnsAreShownThoughTheRestGoToAnotherConsumer(t *testing.T) {
	const depth = 5000
	v := node.VHost(t)
	standby, r := newNative(t, v.URL), newRig(t, v.URL)
	standby.declare("q", amqp.Table{"x-queue-type": "quorum", "x-single-active-consumer": true})
	r.Send(r.Store("q"), adaptertest.Messages("m", depth, 10)...)
	leaseAndDie(t, v.URL, depth, depth)
	must(t, standby.Qos(1, 0, false))
	c := r.Claim("q")
	_, err := standby.Consume("q", "", false, false, false, false, nil)
	must(t, err)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); { // a Read waits for what is on its way
		if page, err := c.Read(0, 1); err == nil && len(page.Entries) > 0 {
			return
		}
	}
	t.Fatal("the leased messages were never shown")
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
