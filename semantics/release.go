package semantics

import "errors"

// release sends a batch of the messages before the horizon to their destinations.
func (s *scheduler) release(now int64) error {
	var trusted []parked
	suspect := map[Destination][]parked{}
	for bytes := int64(0); s.nearlyDue.leads(s.horizon) && bytes < s.releaseBytes; {
		p := s.nearlyDue.pop()
		s.nearlyDueBytes -= p.message.footprint()
		bytes += p.message.size()
		if len(s.suspects) > 0 && s.suspects[p.message.destination()] {
			suspect[p.message.destination()] = append(suspect[p.message.destination()], p)
		} else {
			trusted = append(trusted, p)
		}
	}
	err := s.move(trusted, now, s.deliver)
	if err != nil {
		for _, p := range trusted {
			s.suspects[p.message.destination()] = true
		}
	}
	for to, due := range suspect {
		if err == nil {
			err = s.releaseSuspect(to, due, now)
		}
	}
	if err != nil {
		s.releaseBytes = max(s.releaseBytes/4, 1)
	} else if len(trusted)+len(suspect) > 0 {
		s.releaseBytes = min(s.releaseBytes+s.releaseBytes/8+1<<10, maxWorkBytes)
	}
	return err
}

func (s *scheduler) releaseSuspect(to Destination, due []parked, now int64) error {
	err := s.move(due, now, s.deliver)
	if err == nil {
		delete(s.suspects, to)
	} else if errors.Is(err, ErrRefused) {
		s.broker.log.Error("cannot deliver delayed messages; trying again", "destination", to.String(), "count", len(due), "cause", err)
		err = s.move(due, now, s.postpone)
	}
	return err
}

func (s *scheduler) deliver(w *work, m *Message) error {
	now := nowMillis()
	err := w.route.lead(s.broker, w, m)
	if errors.Is(err, ErrEnded) {
		return nil // a temporary destination's messages end with it
	} else if err != nil {
		return errorOf(ErrRefused, "%w", err)
	}
	if m.repeats() {
		var rest *Message
		if m, rest = splitSeries(m, now); rest != nil {
			s.climb(w, rest, now, rest.deliveryTime())
		}
	}
	if !m.expired(now) {
		w.forward(s.broker, &w.route, m, true)
		return nil
	}
	w.expired++
	if policy := s.broker.settings.policyFor(w.route.to); policy.DeadLetterExpired {
		if err := s.broker.sendDeadLetter(w, m, policy.DeadLetterOf(w.route.to), expiredReason, Whence{}); err != nil {
			return errorOf(ErrRefused, "%w", err)
		}
	}
	return nil
}

func (s *scheduler) postpone(w *work, m *Message) error {
	now := nowMillis()
	s.climb(w, m.withOwnHead(), now, now+postponeMillis)
	return nil
}

// move takes messages off their rungs, in one batch with what onward does with each.
func (s *scheduler) move(moving []parked, now int64, onward func(*work, *Message) error) error {
	if len(moving) == 0 {
		return nil
	}
	s.noteLeaving(moving)
	w := newWork()
	defer w.recycle()
	for _, p := range moving {
		w.plan.ack(p.rung.backend, p.source, p.handle)
		if m := p.message; m.expired(now) && !m.repeats() && !s.broker.settings.policyFor(m.destination()).DeadLetterExpired {
			w.expired++
			continue
		}
		m, err := whole(p.message, p.source, p.handle)
		if err == nil {
			err = onward(w, m)
		}
		if err != nil {
			return err
		}
	}
	if err := w.applyNow(); err != nil {
		return err
	}
	_ = s.broker.fleet.deliverPosts(w.abroad.posts) // it has logged what it could not deliver
	s.noteLeft(moving)
	moving[0].rung.backend.watch.counts.add(lapsed, w.expired)
	// One slow subscriber should not make every delayed message late.
	w.fanout.awaitRoom(func() bool { return true })
	return nil
}
