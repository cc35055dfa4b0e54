package kafka

import (
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"jmsgate/adapters/adaptertest"
	"jmsgate/semantics"
)

func TestThreeReplicasNeedTwoInSync(t *testing.T) {
	t.Parallel()
	_, options := fake(t)
	options.ReplicationFactor = 3
	r := adaptertest.NewRig(t, opener(options))
	r.Store("q")
	for _, topic := range []string{topicOfQ, "jmsgate.state"} {
		if found, err := r.Backend.(*Backend).settingsOf(t.Context(), topic); found["min.insync.replicas"] != "2" {
			t.Errorf("%s needs %s in sync: %v", topic, found["min.insync.replicas"], err)
		}
	}
	if text := Describe(options, semantics.Needs{}); !strings.Contains(text, "--config min.insync.replicas=2") {
		t.Errorf("the commands are:\n%s", text)
	}
}

func TestCreationWaitsForTheQuota(t *testing.T) {
	t.Parallel()
	cluster, options := fake(t)
	r := adaptertest.NewRig(t, opener(options))
	cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.CreateTopics}, Err: kerr.ThrottlingQuotaExceeded, Count: 2})
	r.Store("q")
}

func TestASendTimeoutMayBeLongerThanATransaction(t *testing.T) {
	t.Parallel()
	_, options := fake(t)
	options.Timeout = time.Hour
	adaptertest.NewRig(t, opener(options)).Store("q")
}

func TestAFailedTrimIsMadeAgain(t *testing.T) {
	t.Parallel()
	cluster, options := fake(t)
	r, message := adaptertest.NewRig(t, opener(options)), adaptertest.Message("m", 10)
	c := r.Claim("q")
	r.Send(c.Store, message)
	fault := cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.DeleteRecords}, Err: kerr.KafkaStorageError, Count: -1})
	r.Apply(&semantics.Batch{Acks: c.Acks(c.Expect(message)...), SyncAcks: true})
	ctx, cancel := r.Backend.(*Backend).call()
	defer cancel()
	r.Must(fault.Wait(ctx, 2))
}
