package semantics

import (
	"cmp"
	"maps"
	"slices"
)

// keepConsumer follows its attach. A right may have gone meanwhile, unseen by enforceRights.
func (s *Session) keepConsumer(c *Consumer, sources []Destination) {
	s.consumers[c.serial] = c
	s.readingMu.Lock()
	s.reading[c] = sources
	s.readingMu.Unlock()
	if err := s.access().checkReading(c, sources); err != nil {
		s.dismiss(err)
	}
}

func (s *Session) dropConsumer(c *Consumer) {
	delete(s.consumers, c.serial)
	s.readingMu.Lock()
	defer s.readingMu.Unlock()
	delete(s.reading, c)
}

// enforceRights follows a reload or a new binding, and ends the sessions that could not begin, or subscribe, now.
func (b *Broker) enforceRights() {
	if len(b.settings.Load().users) == 0 {
		return
	}
	for _, s := range b.clients.roster.all() {
		if err := s.checkRights(); err != nil {
			s.dismiss(err)
		}
	}
}

// enforceRightsSoon lets many bindings that are made together share a check.
func (b *Broker) enforceRightsSoon() {
	if !b.rightsCheckDue.Swap(true) {
		b.errands.run(func() {
			b.checkingRights.Lock()
			defer b.checkingRights.Unlock()
			b.rightsCheckDue.Store(false)
			b.enforceRights()
		})
	}
}

func (s *Session) checkRights() error {
	a := s.access()
	s.readingMu.Lock()
	reading := maps.Clone(s.reading)
	s.readingMu.Unlock()
	err := a.checkKnown()
	for c, sources := range reading {
		err = cmp.Or(err, a.checkReading(c, sources))
	}
	return err
}

func (a Access) checkKnown() error {
	switch {
	case a.rights != noRights:
		return nil
	case a.user == "":
		return errorOf(ErrDenied, "the gateway has users now, and every client must log in as one")
	default:
		return errorOf(ErrDenied, "user %q is no longer authorized to connect", a.user)
	}
}

func (a Access) checkReading(c *Consumer, sources []Destination) error {
	if a.rights == nil {
		return nil
	}
	if b := c.bundle; b != nil {
		b.change(func() { sources = slices.AppendSeq(slices.Clip(sources), maps.Keys(b.sources)) })
	}
	if sub := c.subscription; sub != nil && sub.key.name != "" {
		r := &a.broker.subscriptions
		r.mu.Lock()
		defer r.mu.Unlock()
		if err := a.checkUse(sub.latest()); err != nil {
			return err
		}
	}
	for _, from := range sources {
		if err := a.checkSource(from); err != nil {
			return err
		}
	}
	return nil
}
