package rabbitmq

import (
	"time"

	"jmsgate/semantics"
)

const (
	// readPatience bounds the wait of a Read for messages that are on their way.
	readPatience = 250 * time.Millisecond
	// largeBody is left in the scratch file until it is loaded.
	largeBody = 64 << 10
)

// Read implements semantics.Source.
func (s *source) Read(from semantics.Position, maxBytes int) (semantics.Page, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	page := semantics.Page{Next: from}
	confirmed := s.store.traffic.confirmed.Load()
	room, late := max(maxBytes, 1), false
	recount := s.askForRecount(from)
	var timer *time.Timer
	for {
		if err := s.unusable(); err != nil {
			return semantics.Page{}, err
		}
		a := s.attached
		if a == nil || !a.hides() {
			var err error
			if room, err = s.fillPage(&page, room); err != nil || page.More {
				return page, err
			}
		}
		if a == nil {
			page.Partial = true
			return page, nil // the watcher hears when the broker is back
		}
		if (late || s.recountsDone >= recount) && !s.expectsMore(a, confirmed) {
			page.Partial = s.ledger.orphans > 0
			return page, nil
		}
		if late || len(page.Entries) > 0 && (room <= 0 || a.main.isFull()) {
			page.More = true
			return page, nil
		}
		if a.main.isFull() {
			a.main.wanted = true
			s.work.raise()
		}
		if timer == nil {
			timer = time.AfterFunc(readPatience, func() {
				s.mu.Lock()
				defer s.mu.Unlock()
				late = true
				s.changed.Broadcast()
			})
			defer timer.Stop()
		}
		s.changed.Wait()
	}
}

// fillPage sets More if it leaves leased messages out.
func (s *source) fillPage(page *semantics.Page, room int) (int, error) {
	for _, e := range s.ledger.from(page.Next) {
		if e.gone {
			continue
		}
		if page.More = room <= 0; page.More {
			return room, nil
		}
		m, err := e.bytes.fetch(e.bytes.bodySize <= largeBody)
		if err != nil {
			return room, err
		}
		page.Entries, page.Next = append(page.Entries, e.with(m)), e.position+1
		room -= e.bytes.size()
	}
	return room, nil
}

// expectsMore reports whether the queue may have a message that was there before
// the Read, and is not leased yet.
func (s *source) expectsMore(a *attachment, confirmed int64) bool {
	if a.hides() || a.main.isFull() || len(a.returns.gathered) > 0 {
		return true
	}
	if a.main.shortfall(confirmed) > 0 {
		if a.main.doubt() {
			s.work.raise()
		}
		return true
	}
	a.main.doubtAt, a.main.emptySince = time.Time{}, time.Time{}
	if !a.sawAll {
		a.sawAll = true
		if !a.main.foreign && s.marks.dropUnclaimed() {
			s.work.raise()
		}
	}
	return false
}

// Load implements semantics.Source.
func (s *source) Load(handle semantics.Handle) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.unusable(); err != nil {
		return nil, err
	}
	e := s.ledger.find(handle.Position)
	if e == nil {
		return nil, semantics.ErrGone
	}
	m, err := e.bytes.fetch(true)
	if err != nil {
		return nil, err
	}
	return m.Body(), nil
}
