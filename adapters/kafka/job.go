package kafka

import (
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/kafka/internal/record"
	"jmsgate/adapters/kafka/internal/table"
	"jmsgate/semantics"
)

type send struct {
	to      *store
	message *semantics.Message
	record  *kgo.Record
}

// job is a batch, or a write of the backend's own. Once submitted it is under the ledger's lock.
type job struct {
	sends []send
	// encoder has the memory of the sends' records.
	encoder *record.Encoder
	acks    []semantics.Ack
	marks   []semantics.Mark
	rows    table.Changes
	// echoable says that each send is to a queue, and would be read back as it is.
	echoable bool
	// releases is a claim that ends with the job.
	releases *claim
	// syncAcks makes it wait for earlier jobs whose acknowledgements await their sends.
	syncAcks bool
	// transactional jobs are done by a commit, and others by their sends, or at once.
	transactional bool
	// fenced ones are not carried over to the gateway's next identity.
	fenced bool
	// unhurried ones, such as the deletion of old duplicate ids, are not worth a transaction to themselves.
	unhurried bool

	turn       uint64
	done       func(error) // nil once it is called
	deadline   *time.Timer
	applied    bool // its acknowledgements and marks are in the cursors
	committing bool
	// tried says that a producer has been given its records. It is the committer's own.
	tried bool
	// suspect says that it was in a transaction that a broker rejected, and is to be tried alone.
	suspect bool
}

func (j *job) changesProgress() bool { return len(j.acks)+len(j.marks) > 0 }

// writes reports whether the job has anything that may be refused.
func (j *job) writes() bool { return len(j.sends)+len(j.rows) > 0 }

// lostClaim returns why one of the job's acknowledgements cannot be stored, if that is so.
func (j *job) lostClaim(over func(*claim) bool) error {
	for _, ack := range j.acks {
		if c := ack.Source.(*claim); over(c) && !c.store.deleted.Load() {
			return c.errEnded()
		}
	}
	return nil
}
