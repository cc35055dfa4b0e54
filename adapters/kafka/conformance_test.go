package kafka

import (
	"log/slog"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"go.uber.org/goleak"

	"jmsgate/adapters/adaptertest"
	"jmsgate/semantics"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fake starts a cluster for one test.
func fake(t *testing.T) (*kfake.Cluster, Options) {
	t.Helper()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(3))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	return cluster, Options{Brokers: cluster.ListenAddrs(), Create: true, MaxMessageSize: 4 << 20, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
}

func opener(o Options) func() (semantics.Backend, error) {
	return func() (semantics.Backend, error) { return Open(o) }
}

func TestConformance(t *testing.T) {
	t.Parallel()
	adaptertest.Run(t, func(t *testing.T) func() (semantics.Backend, error) {
		_, options := fake(t)
		return opener(options)
	})
}

func TestAWildcardDoesNotReachAnotherInstallation(t *testing.T) {
	t.Parallel()
	_, options := fake(t)
	ours := adaptertest.NewRig(t, opener(options))
	options.Prefix = "theirs."
	theirs := adaptertest.NewRig(t, opener(options))
	queue := theirs.Store("q")
	everything := ours.Follow(">")
	theirs.Send(queue, adaptertest.Message("private", 10))
	everything.Expect(ours.Publish("theirs.news", adaptertest.Message("public", 10))...)
}
