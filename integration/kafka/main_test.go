//go:build integration && linux

// Package kafka_test runs the Kafka adapter on a real broker.
package kafka_test

import (
	"context"
	"crypto/rand"
	"log"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/adaptertest"
	"jmsgate/adapters/kafka"
	"jmsgate/integration/internal/kafkanode"
	"jmsgate/semantics"
)

var node *kafkanode.Node

func TestMain(m *testing.M) {
	var err error
	if node, err = kafkanode.Find(context.Background(), kafkanode.Options{}); err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	if err := node.Stop(); err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func unique() string { return "test" + strings.ToLower(rand.Text()[:8]) }

func queue(name string) semantics.Destination {
	return semantics.Destination{Kind: semantics.Queue, Name: name}
}

func client(t testing.TB, n *kafkanode.Node, more ...kgo.Opt) *kgo.Client {
	c := must(kgo.NewClient(append(more, kgo.SeedBrokers(n.Address), kgo.MetadataMinAge(50*time.Millisecond))...))
	t.Cleanup(c.Close)
	return c
}

// options gives a test a prefix of its own.
func options(t testing.TB, n *kafkanode.Node) kafka.Options {
	return kafka.Options{
		Brokers: []string{n.Address}, Prefix: unique() + ".", Create: true, MaxMessageSize: 4 << 20,
		Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
}

func opener(o kafka.Options) func() (semantics.Backend, error) {
	return func() (semantics.Backend, error) { return kafka.Open(o) }
}

// onNativeTopic makes a topic, and a backend on which that is the queue q.
func onNativeTopic(t *testing.T, partitions int32, settings map[string]*string) (r *adaptertest.Rig, topic string) {
	o, topic := options(t, node), unique()
	must(kadm.NewClient(client(t, node)).CreateTopic(t.Context(), partitions, 1, settings, topic))
	o.Place = func(semantics.Destination) kafka.Placement { return kafka.Placement{NativeName: topic} }
	return adaptertest.NewRig(t, opener(o)), topic
}

// eventually polls for what a broker does without telling anyone.
func eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestConformance(t *testing.T) {
	admin := kadm.NewClient(client(t, node))
	adaptertest.Run(t, func(t *testing.T) func() (semantics.Backend, error) {
		o := options(t, node)
		t.Cleanup(func() {
			ctx := context.WithoutCancel(t.Context())
			eventually(t, "the test's topics are gone", func() bool {
				ours := slices.DeleteFunc(must(admin.ListTopics(ctx)).Names(), func(name string) bool {
					return !strings.HasPrefix(name, o.Prefix) && !strings.HasPrefix(name, "t.")
				})
				must(admin.DeleteTopics(ctx, ours...))
				return len(ours) == 0
			})
		})
		// The pattern > must not see the topics of other tests.
		o.Place = func(d semantics.Destination) kafka.Placement {
			if d.Kind == semantics.Topic && !strings.HasPrefix(d.Name, "t.") {
				return kafka.Placement{NativeName: "elsewhere"}
			}
			return kafka.Placement{}
		}
		return opener(o)
	})
}
