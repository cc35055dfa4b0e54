//go:build integration && linux

package rabbitmq_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/adapters/adaptertest"
	"jmsgate/adapters/rabbitmq"
	"jmsgate/integration/internal/proxy"
	"jmsgate/integration/internal/rabbitnode"
	"jmsgate/semantics"
)

const smallSizeLimit = 1 << 20

// TestOnABrokerOfItsOwn has the cases that change or kill the broker.
func TestOnABrokerOfItsOwn(t *testing.T) {
	own, err := rabbitnode.Start(t.Context(), rabbitnode.Options{TLS: true, TickMillis: 100, Settings: []string{"max_message_size = 1048576"}})
	must(t, err)
	t.Cleanup(func() { must(t, own.Stop()) })
	for _, c := range []struct {
		name string
		test func(*testing.T, *rabbitnode.Node)
	}{{"TLS", connectsByTLS}, {"SizeLimit", failsOnlyTheLargeMessage}, {"ConsumerTimeout", outlivesTheConsumerTimeout}, {"Alarm", goesOnUnderAnAlarm}, {"Kill", outlastsAKill}, {"KillWhileDeclaring", replacesARuinedQueue}} {
		t.Run(c.name, func(t *testing.T) { c.test(t, own) })
	}
}

func connectsByTLS(t *testing.T, own *rabbitnode.Node) {
	o := options(t, "amqps://guest:guest@"+own.TLSAddress+"/"+own.VHost(t).Name)
	if _, err := rabbitmq.Open(o); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("an unknown certificate gave %v", err)
	}
	certificate, err := os.ReadFile(own.CAFile)
	must(t, err)
	o.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
	o.TLS.RootCAs.AppendCertsFromPEM(certificate)
	r, messages := adaptertest.NewRig(t, opener(o)), adaptertest.Messages("m", 10, 50<<10)
	r.Send(r.Store("q"), messages...)
	r.Claim("q").Expect(messages...)
}

func failsOnlyTheLargeMessage(t *testing.T, own *rabbitnode.Node) {
	r := newRig(t, own.VHost(t).URL)
	store, large, small := r.Store("q"), adaptertest.Messages("large", 1, smallSizeLimit+1), adaptertest.Messages("m", 500, 10)
	failing := r.Start(&semantics.Batch{Sends: adaptertest.Sends(large, store)})
	r.Send(store, small...)
	if err := next(t, failing); !errors.Is(err, semantics.ErrRefused) || store.Accepts(large[0]) == nil {
		t.Errorf("the large message gave %v, and then Accepts gave %v", err, store.Accepts(large[0]))
	}
	r.Claim("q").Expect(small...)
}

// timeouts hears of each consumer timeout in a log.
type timeouts chan struct{}

func (c timeouts) Write(line []byte) (int, error) {
	if strings.Contains(string(line), "timed out") {
		c <- struct{}{}
	}
	return len(line), nil
}

func outlivesTheConsumerTimeout(t *testing.T, own *rabbitnode.Node) {
	for _, name := range []string{"ours", "quorum", "classic"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := own.VHost(t)
			policy := map[string]any{"consumer-timeout": 1000}
			if name != "classic" { // which ignores a policy that has a delivery limit
				policy["delivery-limit"] = 1
			}
			v.Policy(policy)
			if name != "ours" {
				newNative(t, v.URL).declare(name, amqp.Table{"x-queue-type": name})
			}
			o, heard := options(t, v.URL), make(timeouts, 1000)
			o.Log = slog.New(slog.NewTextHandler(io.MultiWriter(heard, t.Output()), nil))
			r := adaptertest.NewRig(t, opener(o))
			f := r.Follow("t")
			expectClaimOutlasts(r, name, func() {
				for range 3 {
					next(t, heard)
				}
				f.Expect(r.Publish("t", adaptertest.Message("m", 1))...)
			}, func() {})
		})
	}
}

func goesOnUnderAnAlarm(t *testing.T, own *rabbitnode.Node) {
	o := options(t, own.VHost(t).URL)
	o.Timeout = time.Second
	r, messages := adaptertest.NewRig(t, opener(o)), adaptertest.Messages("m", 3, 10)
	c := r.Claim("q")
	r.Send(c.Store, messages...)
	must(t, own.Control(t.Context(), "set_vm_memory_high_watermark", "absolute", "1"))
	blocked := &semantics.Batch{Sends: adaptertest.Sends(messages, r.Store("blocked"))}
	for range 2 {
		if err := r.Try(blocked); err == nil || !strings.Contains(err.Error(), "alarm") {
			t.Errorf("a send under an alarm gave %v", err)
		}
	}
	entries := c.Expect(messages...)
	c.Mark(entries[1], semantics.Attempts{Deliveries: 1})
	c.Ack(entries[0])
	r.Claim("new").Expect()
	r.Follow("t").Expect()
	r.State("")

	must(t, own.Control(t.Context(), "set_vm_memory_high_watermark", "0.6"))
	r.Send(c.Store, messages[0])
	r.Reopen()
	if got := r.Claim("q").Expect(messages[1], messages[2], messages[0])[0].Attempts; got.Deliveries != 1 {
		t.Errorf("a mark made under the alarm came back as %+v", got)
	}
}

func outlastsAKill(t *testing.T, own *rabbitnode.Node) {
	r, lost := newRig(t, own.VHost(t).URL), make(chan error, 1)
	r.Apply(&semantics.Batch{Records: []semantics.Record{{Key: "k", Value: []byte("v")}}, Sync: true})
	_, err := r.Backend.(semantics.TopicBackend).Follow(topic("t"), func([]*semantics.Message) {}, func(err error) { lost <- err })
	must(t, err)
	message := adaptertest.Message("m", 10)
	expectClaimOutlasts(r, "q", func() {
		r.Send(r.Store("newest"), message)
		own.Kill()
	}, func() {
		must(t, own.Restart(t.Context()))
		if err := next(t, lost); !strings.Contains(err.Error(), "missed") {
			t.Errorf("the follower was lost with %v", err)
		}
	})
	if got := r.State(""); string(got["k"]) != "v" {
		t.Errorf("the state is %q", got)
	}
	r.Claim("newest").Expect(message)
}

// replacesARuinedQueue kills the broker after it has made a queue, and before the decoy.
func replacesARuinedQueue(t *testing.T, own *rabbitnode.Node) {
	v := own.VHost(t)
	p := proxy.New(t, v.URL)
	o := options(t, p.URL)
	o.Timeout = 2 * patience
	r, message := adaptertest.NewRig(t, opener(o)), adaptertest.Message("m", 10)
	r.Send(r.Store("older"), message)
	reached, declared := p.DropNext("x-expires"), make(chan error, 1)
	go func() {
		_, err := r.Backend.Declare(queue("q"))
		declared <- err
	}()
	next(t, reached)
	own.Kill()
	p.Cut()
	must(t, own.Restart(t.Context()))
	p.Mend()
	must(t, next(t, declared))
	r.Send(r.Store("q"), message)
	r.Claim("q").Expect(message)
	r.Claim("older").Expect(message)
}
