package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/table"
)

// ledger is all that the gateway has taken on and not yet committed. Its one lock
// also guards every claim's cursors, so that a transaction sees each batch whole.
type ledger struct {
	callbacks *callbacks
	woken     chan struct{}

	mu      sync.Mutex
	gateway string
	closed  bool
	turn    uint64
	claims  map[*claim]struct{}
	dirty   map[*part]struct{}
	// unsaved are rows that are written until it works, or the gateway is deposed.
	unsaved table.Changes
	spent   []string // keys to delete from the topic of held messages
	floors  map[fetch.Partition]int64
	queue   []*job // for transactions, in turn
	sending map[*job]struct{}
	// deletedTopics are for the committer's producers to forget, between transactions.
	deletedTopics []string
	// echoBytes is the size of all echoes.
	echoBytes int
	// trouble is why the last transaction failed.
	trouble error
}

func newLedger(c *callbacks) *ledger {
	return &ledger{
		callbacks: c, woken: make(chan struct{}, 1), claims: map[*claim]struct{}{}, dirty: map[*part]struct{}{},
		unsaved: table.Changes{}, floors: map[fetch.Partition]int64{}, sending: map[*job]struct{}{},
	}
}

func (l *ledger) wake() { fetch.Signal(l.woken) }

// submit reports whether it has taken the job. Either way done will be called.
func (l *ledger) submit(j *job, timeout time.Duration) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := j.lostClaim(func(c *claim) bool { return c.phase != open })
	if l.closed {
		err = errClosed
	} else if j.fenced && l.gateway == "" {
		err = errDeposed
	}
	if err != nil {
		l.finish(j, refused(err))
		return false
	}
	l.turn++
	j.turn = l.turn
	if j.writes() {
		j.deadline = time.AfterFunc(timeout, func() { l.expire(j, timeout) })
	} else {
		l.apply(j)
	}
	switch {
	case j.transactional:
		l.queue = append(l.queue, j)
		l.wake()
	case j.writes():
		l.sending[j] = struct{}{}
	default:
		l.finish(j, nil)
	}
	return true
}

func (l *ledger) apply(j *job) {
	j.applied = true
	for _, m := range j.marks {
		if p, offset := m.Source.(*claim).locate(m.Handle); p != nil {
			p.progress.Mark(offset, m.Attempts, j.turn)
			l.touch(p)
		}
	}
	for _, a := range j.acks {
		if p, offset := a.Source.(*claim).locate(a.Handle); p != nil {
			p.progress.Ack(offset)
			l.touch(p)
		}
	}
}

func (l *ledger) touch(p *part) {
	if !p.dirty && p.claim.phase != ended {
		if p.dirty, l.dirty[p] = true, struct{}{}; len(l.dirty) == 1 {
			l.wake()
		}
	}
}

func (l *ledger) finish(j *job, err error) {
	if j.deadline != nil {
		j.deadline.Stop()
	}
	if done := j.done; done != nil {
		j.done = nil
		l.callbacks.post(func() { done(err) })
	}
}

// settle ends a job whose sends went outside any transaction.
func (l *ledger) settle(j *job, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.settleLocked(j, err)
}

func (l *ledger) settleLocked(j *job, err error) {
	if _, ok := l.sending[j]; !ok {
		return
	}
	delete(l.sending, j)
	if err == nil {
		err = j.lostClaim((*claim).isEnded)
	}
	if err == nil {
		l.apply(j)
	}
	l.finish(j, err)
	if len(l.queue) > 0 {
		l.wake()
	}
}

func (l *ledger) expire(j *job, timeout time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := fmt.Errorf("no confirmation from Kafka in %s", timeout)
	if l.trouble != nil {
		err = fmt.Errorf("%w: %w", err, l.trouble)
	}
	switch {
	case !j.transactional:
		l.settleLocked(j, err)
	case j.committing:
		l.finish(j, err)
	default:
		l.queue = slices.DeleteFunc(l.queue, func(other *job) bool { return other == j })
		l.finish(j, refused(err))
		l.wake()
	}
}

// flush waits until all that was taken on before is committed.
func (l *ledger) flush(ctx context.Context) error {
	outcome := make(chan error, 1)
	l.mu.Lock()
	l.barrier(&job{done: func(err error) { outcome <- err }})
	l.mu.Unlock()
	select {
	case err := <-outcome:
		return err
	case <-ctx.Done():
		l.mu.Lock()
		defer l.mu.Unlock()
		return fmt.Errorf("cannot commit to Kafka: %w", cmp.Or(l.trouble, context.Cause(ctx)))
	}
}

func (l *ledger) barrier(j *job) {
	l.turn++
	j.turn, j.syncAcks, j.transactional, j.applied = l.turn, true, true, true
	l.queue = append(l.queue, j)
	l.wake()
}

// drain refuses further jobs, gives up every claim, and waits for all to be stored.
func (l *ledger) drain(ctx context.Context) error {
	l.mu.Lock()
	l.closed = true
	for c := range l.claims {
		l.release(c)
	}
	l.mu.Unlock()
	return l.flush(ctx)
}

// abandon fails what is left once nothing runs any more.
func (l *ledger) abandon() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	for _, j := range slices.AppendSeq(l.queue, maps.Keys(l.sending)) {
		l.finish(j, errClosed)
	}
	l.queue = nil
	clear(l.sending)
	for c := range l.claims {
		l.end(c)
	}
}

var errDeposed = errors.New("another gateway took this one for dead, and fenced it")

// depose ends every claim, and forgets what was not committed through them.
func (l *ledger) depose() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for c := range l.claims {
		c.lose(errDeposed)
		l.end(c)
	}
	l.queue = slices.DeleteFunc(l.queue, func(j *job) bool {
		if j.fenced {
			l.finish(j, refused(errDeposed))
		}
		return j.fenced
	})
	l.gateway, l.unsaved, l.spent = "", table.Changes{}, nil
	clear(l.floors)
}
