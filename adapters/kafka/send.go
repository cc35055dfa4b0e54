package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/kafka/internal/fetch"
)

const (
	// gatherLimit is how long sends wait for the answers to earlier ones. It is far below a
	// round trip under load, or all sessions would move in step and leave the broker idle.
	gatherLimit = 50 * time.Microsecond
	// linger keeps kgo from sending part of a round. It is the Flush that sends.
	linger = 10 * time.Millisecond
)

// outbox has the jobs whose plain sends wait for the next round.
type outbox struct {
	filled chan struct{}
	mu     sync.Mutex
	jobs   []*job
}

func (o *outbox) add(j *job) {
	o.mu.Lock()
	o.jobs = append(o.jobs, j)
	o.mu.Unlock()
	fetch.Signal(o.filled)
}

func (o *outbox) take() (jobs []*job) {
	o.mu.Lock()
	defer o.mu.Unlock()
	jobs, o.jobs = o.jobs, nil
	return jobs
}

// sendInRounds produces all that has gathered during the last round. A lone send goes
// at once, and no batch is split over requests.
func (b *Backend) sendInRounds(ctx context.Context) {
	for {
		select {
		case <-b.outbox.filled:
		case <-ctx.Done():
			return
		}
		b.sendRound(ctx, b.outbox.take())
	}
}

func (b *Backend) sendRound(ctx context.Context, jobs []*job) {
	sender, first := b.sender.Load(), false
	for _, j := range jobs {
		if first = sender.meet(b.reader, j.sends) || first; sender.stale.Load() {
			sender = b.replaceSender()
			first = sender.meet(b.reader, j.sends)
		}
		b.send(sender, j)
	}
	if first { // kgo learns of a topic only once the round is over, and would then linger
		b.background(func() { flushFor(ctx, sender, fetch.RetryPause) })
	}
	flushFor(ctx, sender, gatherLimit)
}

func flushFor(ctx context.Context, sender *producer, limit time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	_ = sender.Flush(ctx) // each record has its own answer
}

func (b *Backend) newSender() (*producer, error) {
	return b.newProducer(kgo.AllowIdempotentProduceCancellation(), kgo.RecordDeliveryTimeout(max(b.Timeout, time.Second)), kgo.ProducerLinger(linger))
}

// replaceSender lets the old one finish what it has.
func (b *Backend) replaceSender() *producer {
	b.mu.Lock()
	defer b.mu.Unlock()
	old := b.sender.Load()
	if b.life.Err() != nil {
		return old
	}
	fresh, err := b.newSender()
	if err != nil { // which it cannot be, with options that have worked
		return old
	}
	b.sender.Store(fresh)
	b.running.Go(func() {
		defer old.Close()
		flushFor(b.life, old, b.Timeout)
	})
	return fresh
}

// send produces a job's records outside any transaction.
func (b *Backend) send(sender *producer, j *job) {
	left, refusals := len(j.sends), 0
	var failure error
	// kgo calls promises one at a time.
	answered := func(r *kgo.Record, err error) {
		if err != nil && !storeOf(j.sends, r).deleted.Load() {
			if failure = failureOf(j.sends, r, err); isRefusal(err) {
				refusals++
			}
		}
		if left--; left > 0 {
			return
		}
		if refusals == len(j.sends) {
			failure = refused(failure)
		}
		b.noteWritten(j.sends)
		if failure == nil {
			b.echo(j)
			j.recycle()
		}
		b.ledger.settle(j, failure)
	}
	for _, s := range j.sends {
		sender.Produce(b.life, s.record, answered)
	}
}

// failureOf explains the failure of a record, and sees to a topic that is gone.
func failureOf(sends []send, r *kgo.Record, err error) error {
	if s := storeOf(sends, r); s != nil && (errors.Is(err, kerr.UnknownTopicOrPartition) || errors.Is(err, kerr.UnknownTopicID)) {
		s.repair()
	}
	return fmt.Errorf("writing to the Kafka topic %s: %w", r.Topic, err)
}

func storeOf(sends []send, r *kgo.Record) *store {
	if i := slices.IndexFunc(sends, func(s send) bool { return s.to.spec.name == r.Topic }); i >= 0 {
		return sends[i].to
	}
	return nil
}

// isRefusal reports whether a broker has rejected a record for what it is or where it goes.
func isRefusal(err error) bool {
	return slices.ContainsFunc([]error{
		kerr.MessageTooLarge, kerr.RecordListTooLarge, kerr.InvalidRecord, kerr.InvalidTimestamp, kerr.PolicyViolation,
		kerr.TopicAuthorizationFailed, kerr.InvalidTopicException, kerr.UnknownTopicOrPartition, kerr.UnknownTopicID,
	}, func(refusal error) bool { return errors.Is(err, refusal) })
}

// noteWritten makes a Read wait for these records, should the tail not have them yet.
func (b *Backend) noteWritten(sends []send) {
	for i, s := range sends {
		r := s.record
		if i+1 == len(sends) || sends[i+1].to != s.to || sends[i+1].record.Partition != r.Partition {
			b.reader.Wrote(r.Topic, r.Partition, r.Offset+1)
		}
	}
}
