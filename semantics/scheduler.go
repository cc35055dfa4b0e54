package semantics

import (
	"errors"
	"math"

	"golang.org/x/sync/errgroup"
)

const (
	// lastStretchMillis is the remaining delay that is waited out in memory.
	lastStretchMillis = 1000
	lastStretchBytes  = 16 << 20
	// maxLagMillis is how far behind its timetable a message keeps to it; see departure.
	maxLagMillis = 30_000
	// postponeMillis is the wait of a due message that its destination refuses.
	postponeMillis = 4000
)

// scheduler carries one backend's delayed messages (§7.9) down a ladder of stores. A
// message takes the longest rung that fits its remaining delay, again and again, and
// the last stretch on a timer. Memory does not grow with the number of messages.
type scheduler struct {
	*worker
	complaints
	broker *Broker
	rungs  []*rung
	census census

	// turn is held for a step, or by an operator's walk. It guards all that follows.
	turn  chan struct{}
	walks []*ladderWalk

	// nearlyDue are still leased in their rungs, and sorted by due time, then by send.
	nearlyDue      heap[parked]
	nearlyDueBytes int64
	// horizon is the rank before which the step at hand may release them.
	horizon rank
	// suspects were in a batch that failed. Each has batches of its own until one
	// succeeds, so that a destination that refuses its messages holds up no other.
	suspects map[Destination]bool
	// releaseBytes bounds a batch of due messages. It shrinks while they are refused, so
	// that they fit the last room on a disk, and consuming them makes more.
	releaseBytes int64

	// stuck need another rung, which the backend has refused them. Due messages go on.
	stuck      []parked
	stuckUntil int64
	// pressed lasts from then until a rung takes messages again.
	pressed bool
}

type parked struct {
	rung    *rung
	source  Source
	handle  Handle
	message *Message
}

func dueRank(m *Message) rank { return rank{m.deliveryTime(), m.schedule().sentAt()} }

func newScheduler(b *Broker, on *backend) (*scheduler, error) {
	s := &scheduler{broker: b, suspects: map[Destination]bool{}, releaseBytes: maxWorkBytes, turn: make(chan struct{}, 1)}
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

// climb puts a message, which no one else has yet, on the longest rung that fits between from and until.
// That frees no space, so it never counts as a move that a full backend should take.
func (s *scheduler) climb(w *work, m *Message, from, until int64) {
	at := len(s.rungs) - 1
	for at > 0 && s.rungs[at].waitMillis > until-from {
		at--
	}
	m.schedule().setLeavesAt(from + s.rungs[at].waitMillis)
	w.put(m, s.rungs[at].target, false)
}

func (s *scheduler) recover(cause error) {
	s.complain(s.broker.log, "cannot move delayed messages; trying again", cause)
	s.turn <- struct{}{}
	defer s.endTurn()
	s.census.restart()
	s.rewind()
}

// rewind forgets what is in memory, and has the rungs read again.
func (s *scheduler) rewind() {
	s.nearlyDue, s.nearlyDueBytes, s.stuck = nil, 0, nil
	for _, r := range s.rungs {
		r.first = nil
		r.current.Load().rewind()
	}
}

func (s *scheduler) step(now int64) (next int64, err error) {
	s.turn <- struct{}{}
	defer s.endTurn()
	// Nothing overtakes a message that is due sooner, and is left on its rung or only now gets to a lower one.
	s.horizon = rank{now + 1, math.MinInt64}
	climbing, next, err := s.descend(now)
	if err != nil {
		return 0, err
	}
	lower := func(w *work, m *Message) error {
		s.climb(w, m.withOwnHead(), s.departure(m, now), m.deliveryTime())
		return nil
	}
	switch err := s.move(climbing, now, lower); {
	case errors.Is(err, ErrRefused):
		s.stuck, s.stuckUntil, s.pressed = climbing, now+retryPause.Milliseconds(), true
	case err != nil:
		return 0, err
	case len(climbing) > 0:
		next, s.pressed = now, false
		for _, p := range climbing {
			s.holdBackFrom(p.message)
		}
		for _, r := range s.rungs {
			r.current.Load().expectMore()
		}
	}
	if len(s.stuck) > 0 {
		next = min(next, s.stuckUntil)
	}
	if len(s.nearlyDue) == 0 {
		return next, nil
	}
	return min(next, s.nearlyDue[0].rank.major), s.release(now)
}

func (s *scheduler) holdBackFrom(m *Message) {
	if due := dueRank(m); due.before(s.horizon) {
		s.horizon = due
	}
}

// descend takes the messages whose wait on a rung is over. It returns those that need
// another rung, and when there will be more to take.
func (s *scheduler) descend(now int64) (climbing []parked, next int64, err error) {
	var bytes int64
	take := func(p parked) {
		if s.needsRung(p.message, now) {
			climbing, bytes = append(climbing, p), bytes+p.message.size()
			return
		}
		p.message = p.message.detached()
		s.nearlyDue.push(dueRank(p.message), p)
		s.nearlyDueBytes += p.message.footprint()
	}
	if s.stuckUntil <= now {
		for _, p := range s.stuck {
			take(p)
		}
		s.stuck = nil
	}
	for bytes < maxWorkBytes {
		r, next, err := s.ripest(now)
		if r == nil {
			return climbing, next, err
		}
		if m := r.first[0].Message; !s.needsRung(m, now) && !s.hasRoomFor(m, now) {
			if s.nearlyDue.leads(dueRank(m)) { // or else nothing would ever make room
				s.holdBackFrom(m)
			}
			return climbing, min(next, m.deliveryTime()), nil
		}
		take(parked{r, r.from.source, r.first[0].Handle, r.first[0].Message})
		r.first = r.first[1:]
	}
	return climbing, now, nil
}

// hasRoomFor keeps half of the room for what is due, which later messages must not keep waiting.
func (s *scheduler) hasRoomFor(m *Message, now int64) bool {
	return s.nearlyDueBytes < lastStretchBytes/2 || s.nearlyDueBytes < lastStretchBytes && m.deliveryTime() <= now
}

// departure is when a message counts as leaving its rung. That is by its timetable, even
// if the scheduler is late: messages with one delay then take the same rungs, and so keep
// their order. After a long stop, or on a full disk, it is better to skip rungs.
func (s *scheduler) departure(m *Message, now int64) int64 {
	if at := m.schedule().leavesAt(); at <= now && now-at <= maxLagMillis && !s.pressed {
		return at
	}
	return now
}

func (s *scheduler) needsRung(m *Message, now int64) bool {
	return m.deliveryTime()-s.departure(m, now) >= lastStretchMillis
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
		if head == nil || len(s.stuck) > 0 && s.needsRung(head.Message, now) {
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
