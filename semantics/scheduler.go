package semantics

import (
	"math"
	"sync"
	"time"
)

const (
	// lastStretchMillis is the remaining delay that is waited out in memory.
	lastStretchMillis = 1000
	lastStretchBytes  = 8 << 20
	schedulerRetry    = time.Second
)

// scheduler carries delayed messages (§7.9) down a ladder of stores. A message takes
// the longest rung that fits its remaining delay, again and again, and the last
// stretch on a timer. Each move is one atomic batch, and memory does not grow with
// the number of messages.
type scheduler struct {
	broker  *Broker
	rungs   []*rung
	wake    chan struct{}
	stop    chan struct{}
	running sync.WaitGroup

	// nearlyDue are still leased in their rungs, and sorted by due time, then by send.
	nearlyDue      heap[parked]
	nearlyDueBytes int64
}

type parked struct {
	rung    *rung
	handle  Handle
	message *Message
}

func dueRank(m *Message) rank { return rank{m.deliveryTime(), m.schedule().sentAt()} }

func startScheduler(b *Broker) (*scheduler, error) {
	s := &scheduler{broker: b, wake: make(chan struct{}, 1), stop: make(chan struct{})}
	for _, seconds := range rungWaits {
		r, err := openRung(b.backend, seconds, s.signal)
		if err != nil {
			s.close()
			return nil, err
		}
		s.rungs = append(s.rungs, r)
	}
	s.running.Go(s.run)
	return s, nil
}

func (s *scheduler) close() {
	close(s.stop)
	s.running.Wait()
	for _, r := range s.rungs {
		r.source.Close()
	}
}

func (s *scheduler) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// park puts a new message, which no one else has yet, on the ladder.
func (s *scheduler) park(w *work, m *Message, now int64) {
	m.schedule().setSentAt(s.broker.stamps.next())
	s.climb(w, m, now, false)
}

func (s *scheduler) climb(w *work, m *Message, now int64, moved bool) {
	at := len(s.rungs) - 1
	for at > 0 && s.rungs[at].waitMillis > m.deliveryTime()-now {
		at--
	}
	m.schedule().setLeavesAt(now + s.rungs[at].waitMillis)
	w.store(Send{Message: m, To: s.rungs[at].stores, Moved: moved})
}

func (s *scheduler) run() {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for wake := s.wake; ; {
		select {
		case <-s.stop:
			return
		case <-wake:
		case <-timer.C:
		}
		next, err := s.step(nowMillis())
		if err == nil {
			wake = s.wake
			timer.Reset(until(next))
			continue
		}
		// The stores alone know what a failed batch did, so start from them again.
		s.broker.log.Error("cannot move delayed messages; trying again", "cause", err)
		s.nearlyDue, s.nearlyDueBytes, wake = nil, 0, nil
		for _, r := range s.rungs {
			r.rewind()
		}
		timer.Reset(schedulerRetry)
	}
}

// step moves one batch of messages, and returns when there is more to do.
func (s *scheduler) step(now int64) (next int64, err error) {
	w := newWork()
	defer w.recycle()
	if next, err = s.descend(w, now); err != nil {
		return 0, err
	}
	for limit := w.bytes + maxWorkBytes; len(s.nearlyDue) > 0 && s.nearlyDue[0].rank.major <= now && w.bytes < limit; {
		p := s.nearlyDue.pop()
		s.nearlyDueBytes -= p.message.footprint()
		if err := s.move(w, p, now); err != nil {
			return 0, err
		}
	}
	if len(w.batch.Acks) == 0 {
		if len(s.nearlyDue) > 0 {
			next = min(next, s.nearlyDue[0].rank.major)
		}
		return next, nil
	}
	w.batch.Atomic = true
	if err := s.broker.applyNow(&w.batch); err != nil {
		return 0, err
	}
	w.fanout.deliver()
	for _, q := range w.fanout.appendQueues(nil) {
		// One slow subscriber should not make every delayed message late.
		q.awaitRoom(func() bool { return true })
	}
	return now, nil
}

// descend takes the messages whose wait on a rung is over, and returns when the next one's is.
func (s *scheduler) descend(w *work, now int64) (next int64, err error) {
	for w.bytes < maxWorkBytes && s.nearlyDueBytes < lastStretchBytes {
		var r *rung
		if r, next, err = s.ripest(now); r == nil {
			return next, err
		}
		p := parked{r, r.first[0].Handle, r.first[0].Message}
		r.first = r.first[1:]
		if p.message.deliveryTime()-now < lastStretchMillis {
			p.message = p.message.detached()
			s.nearlyDue.push(dueRank(p.message), p)
			s.nearlyDueBytes += p.message.footprint()
		} else if err := s.move(w, p, now); err != nil {
			return 0, err
		}
	}
	return now + lastStretchMillis, nil
}

// ripest picks, of the rungs whose first message may leave, that with the earliest
// due time. After a long stop, that merges the rungs back into the order of the sends.
func (s *scheduler) ripest(now int64) (best *rung, next int64, err error) {
	next = math.MaxInt64 / 2
	for _, r := range s.rungs {
		head, err := r.head()
		if err != nil {
			return nil, 0, err
		}
		if head == nil {
			continue
		}
		// The bound on the wait matters only if the clock has been set back.
		if at := head.Message.schedule().leavesAt(); at > now && at <= now+r.waitMillis+lastStretchMillis {
			next = min(next, at)
		} else if best == nil || dueRank(head.Message).before(dueRank(best.first[0].Message)) {
			best = r
		}
	}
	return best, next, nil
}

// move takes a message off its rung, to a lower one or to its destination.
func (s *scheduler) move(w *work, p parked, now int64) error {
	w.batch.Acks = append(w.batch.Acks, Ack{p.rung.source, p.handle})
	w.bytes += messageOverhead
	if p.message.expired(now) {
		s.broker.expired.Add(1)
		return nil
	}
	m, err := whole(p.message, p.rung.source, p.handle)
	if err != nil {
		return err
	}
	switch to := m.destination(); {
	case m.deliveryTime() > now:
		s.climb(w, m.withoutBody().withBody(m.body), now, true)
	case to.Kind == Topic:
		w.publish(&s.broker.topics, to.Name, m, m.schedule().sentAt(), true)
	default:
		q, err := s.broker.queue(to)
		if err != nil {
			return err
		}
		w.store(Send{Message: m, To: q.stores, Moved: true})
	}
	return nil
}
