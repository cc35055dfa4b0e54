//go:build integration && linux

package kafka_test

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"strings"
	"testing"
	"time"

	"jmsgate/adapters/adaptertest"
	"jmsgate/adapters/kafka"
	"jmsgate/integration/internal/kafkanode"
	"jmsgate/semantics"
)

// These tests need a node of their own, and share one as it is slow to start.
func TestOnOwnNode(t *testing.T) {
	n := must(kafkanode.Start(t.Context(), kafkanode.Options{Locked: true}))
	t.Cleanup(func() { must(0, n.Stop()) })
	t.Run("LeastRights", func(t *testing.T) { leastRights(t, n) })
	t.Run("ClaimOutlastsAKilledBroker", func(t *testing.T) { claimOutlastsAKilledBroker(t, n) })
}

func expectMention(t *testing.T, err error, wanted ...string) {
	t.Helper()
	for _, text := range wanted {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("the error does not mention %q: %v", text, err)
		}
	}
}

func leastRights(t *testing.T, n *kafkanode.Node) {
	admin, roots := options(t, n), x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(n.CAFile)))
	o := admin
	o.Brokers, o.Create, o.TLS = []string{n.LockedAddress}, false, &tls.Config{RootCAs: roots}
	o.SASL = kafka.SASL{Mechanism: "PLAIN", Username: kafkanode.User, Password: kafkanode.Password}
	needs := semantics.Needs{
		Stores:      []semantics.Destination{queue("q"), queue("r"), {Kind: semantics.Topic, Name: "prices.eu"}},
		Collections: []semantics.Collection{{Pattern: semantics.Destination{Kind: semantics.Topic, Name: "prices.>"}}},
	}
	expectMention(t, kafka.Check(o, needs), "transactional ids", o.Prefix+"state", o.Prefix+"queue.q: Describe, DescribeConfigs, Read, Write, Delete", "prices.eu")
	must(0, n.Grant(t.Context(), kafka.Describe(o, needs)))
	expectMention(t, kafka.Check(o, needs), "held does not exist", "queue.r does not exist", "prices.eu does not exist")
	must(0, kafka.Provision(admin, needs))
	must(0, n.AddSCRAM(t.Context()))
	for _, o.SASL.Mechanism = range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		eventually(t, o.SASL.Mechanism+" passes the check", func() bool { return kafka.Check(o, needs) == nil })
	}

	r := adaptertest.NewRig(t, opener(o))
	feed, q := r.Collect("feed", "prices.>"), r.Claim("q")
	published := r.Publish("prices.eu", adaptertest.Message("m", 100))
	r.Apply(&semantics.Batch{Sends: adaptertest.Sends(published, q.Store), Acks: feed.Acks(feed.Expect(published...)...), Atomic: true})
	q.Expect(published...)
	r.Must(q.Store.Delete())
	r.Claim("q").Expect()
	_, err := r.Backend.Declare(queue("unplanned"))
	expectMention(t, err, "queue.unplanned does not exist")

	o.SASL.Password = "mistaken"
	if _, err := kafka.Open(o); err == nil || strings.Contains(err.Error(), o.SASL.Password) {
		t.Errorf("a wrong password gave %v", err)
	}
}

func claimOutlastsAKilledBroker(t *testing.T, n *kafkanode.Node) {
	o := options(t, n)
	o.Timeout = 3 * time.Second
	r := adaptertest.NewRig(t, opener(o))
	c, messages := r.Claim("q"), adaptertest.Messages("m", 3, 100)
	rival := r.Second()
	r.Send(c.Store, messages...)
	entries, elsewhere := c.Expect(messages...), r.Store("elsewhere")
	n.Kill()
	acked := r.Start(&semantics.Batch{Acks: c.Acks(entries[1]), SyncAcks: true})
	if r.Try(&semantics.Batch{Sends: adaptertest.Sends(messages, elsewhere), Sync: true}) == nil {
		t.Error("a send was confirmed without a broker")
	}
	r.Must(n.Restart(t.Context()))
	r.Must(<-acked)
	_, err := rival.Store("q").Open(adaptertest.NewWatch())
	expectMention(t, err, semantics.ErrClaimed.Error())
	r.Send(c.Store, messages[1])
	c.Expect(messages[0], messages[2], messages[1])
	r.Close()
	rival.Claim("q").Expect(messages[0], messages[2], messages[1])
}
