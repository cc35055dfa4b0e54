package semantics

import (
	"errors"

	"golang.org/x/sync/errgroup"
)

const (
	// lastStretchMillis is the remaining delay that is waited out in memory.
	lastStretchMillis = 1000
	lastStretchBytes  = 8 << 20
	// postponeMillis is the wait of a due message that its destination refuses.
	postponeMillis = 4000
)

// scheduler carries one backend's delayed messages (§7.9) down a ladder of stores. A
// message takes the longest rung that fits its remaining delay, again and again, and
// the last stretch on a timer. Memory does not grow with the number of messages.
type scheduler struct {
	*worker
	broker *Broker
	rungs  []*rung

	// nearlyDue are still leased in their rungs, and sorted by due time, then by send.
	nearlyDue      heap[parked]
	nearlyDueBytes int64
	// suspects were in a batch that failed. Each has batches of its own until one
	// succeeds, so that a destination that refuses its messages holds up no other.
	suspects map[Destination]bool
}

type parked struct {
	rung    *rung
	source  Source
	handle  Handle
	message *Message
}

func dueRank(m *Message) rank { return rank{m.deliveryTime(), m.schedule().sentAt()} }

func newScheduler(b *Broker, on *backend) (*scheduler, error) {
	s := &scheduler{broker: b, suspects: map[Destination]bool{}}
	var declaring errgroup.Group
	for _, seconds := range rungWaits {
		r := &rung{waitMillis: seconds * 1000}
		s.rungs = append(s.rungs, r)
		declaring.Go(func() (err error) {
			r.target, err = on.declare(rungName(seconds))
			return err
		})
	}
	return s, declaring.Wait()
}

func (s *scheduler) start() {
	var taps []*tap
	for _, r := range s.rungs {
		taps = append(taps, &r.tap)
	}
	s.worker = startWorker(s.broker, s, taps...)
}

// climb puts a message, which no one else has yet, on the longest rung that ends by until.
func (s *scheduler) climb(w *work, m *Message, now, until int64, moved bool) {
	at := len(s.rungs) - 1
	for at > 0 && s.rungs[at].waitMillis > until-now {
		at--
	}
	m.schedule().setLeavesAt(now + s.rungs[at].waitMillis)
	w.put(m, s.rungs[at].target, moved)
}

func (s *scheduler) recover(cause error) {
	s.broker.log.Error("cannot move delayed messages; trying again", "cause", cause)
	s.nearlyDue, s.nearlyDueBytes = nil, 0
	for _, r := range s.rungs {
		r.first = nil
		r.current.Load().rewind()
	}
}

func (s *scheduler) step(now int64) (next int64, err error) {
	moving, next, err := s.descend(now)
	if err != nil {
		return 0, err
	}
	suspect := map[Destination][]parked{}
	for bytes := int64(0); len(s.nearlyDue) > 0 && s.nearlyDue[0].rank.major <= now && bytes < maxWorkBytes; next = now {
		p := s.nearlyDue.pop()
		s.nearlyDueBytes -= p.message.footprint()
		bytes += p.message.size()
		if len(s.suspects) > 0 && s.suspects[p.message.destination()] {
			suspect[p.message.destination()] = append(suspect[p.message.destination()], p)
		} else {
			moving = append(moving, p)
		}
	}
	if len(s.nearlyDue) > 0 {
		next = min(next, s.nearlyDue[0].rank.major)
	}
	if err := s.move(moving, now, false); err != nil {
		for _, p := range moving {
			s.suspects[p.message.destination()] = true
		}
		return 0, err
	}
	for to, due := range suspect {
		if err := s.moveSuspect(to, due, now); err != nil {
			return 0, err
		}
	}
	return next, nil
}

func (s *scheduler) moveSuspect(to Destination, due []parked, now int64) error {
	err := s.move(due, now, false)
	if err == nil {
		delete(s.suspects, to)
	} else if errors.Is(err, ErrRefused) {
		s.broker.log.Error("cannot deliver delayed messages; trying again", "destination", to.String(), "count", len(due), "cause", err)
		err = s.move(due, nowMillis(), true)
	}
	return err
}

// descend takes the messages whose wait on a rung is over. It returns those that need
// another rung, and when there will be more to take.
func (s *scheduler) descend(now int64) (moving []parked, next int64, err error) {
	for bytes := int64(0); bytes < maxWorkBytes; {
		if s.nearlyDueBytes >= lastStretchBytes {
			return moving, never, nil
		}
		r, next, err := s.ripest(now)
		if r == nil {
			return moving, next, err
		}
		p := parked{r, r.from.source, r.first[0].Handle, r.first[0].Message}
		r.first = r.first[1:]
		if p.message.deliveryTime()-now >= lastStretchMillis {
			moving, bytes = append(moving, p), bytes+p.message.size()
			continue
		}
		p.message = p.message.detached()
		s.nearlyDue.push(dueRank(p.message), p)
		s.nearlyDueBytes += p.message.footprint()
	}
	return moving, now, nil
}

// ripest picks, of the rungs whose first message may leave, that with the earliest
// due time. After a long stop, that merges the rungs back into the order of the sends.
func (s *scheduler) ripest(now int64) (best *rung, next int64, err error) {
	next = never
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

// move takes messages off their rungs, to lower ones or to their destinations.
func (s *scheduler) move(moving []parked, now int64, postpone bool) error {
	if len(moving) == 0 {
		return nil
	}
	w := newWork()
	defer w.recycle()
	var to route
	var expired int64
	for _, p := range moving {
		w.plan.ack(p.rung.backend, p.source, p.handle)
		if p.message.expired(now) {
			expired++
			continue
		}
		m, err := whole(p.message, p.source, p.handle)
		if err != nil {
			return err
		}
		switch {
		case postpone:
			s.climb(w, m.withOwnHead(), now, now+postponeMillis, true)
		case m.deliveryTime() > now:
			s.climb(w, m.withOwnHead(), now, m.deliveryTime(), true)
		default:
			if err := to.lead(s.broker, m); err != nil {
				return errorOf(ErrRefused, "%w", err)
			}
			w.forward(s.broker, &to, m, true)
		}
	}
	if err := w.applyNow(); err != nil {
		return err
	}
	s.broker.expired.Add(expired)
	// One slow subscriber should not make every delayed message late.
	w.fanout.awaitRoom(func() bool { return true })
	return nil
}
