package semantics

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	// rungWait covers the claiming of the rungs just after a start.
	rungWait = claimPause + time.Second
	// clockSkew is how far the stamps of other gateways may be ahead.
	clockSkew = 5 * time.Second
)

var (
	errRungsUnclaimed = errorOf(ErrInUse, "they are moved by another gateway, or the backend is out of reach")
	errLadderMoved    = errors.New("another gateway has taken them over meanwhile")
)

// readings are the claims on all the rungs. Operators reach the ladder through this alone.
func (s *scheduler) readings() ([]*reading, error) {
	all := make([]*reading, len(s.rungs))
	for i, r := range s.rungs {
		if all[i] = r.current.Load(); all[i] == nil {
			return nil, cmp.Or(s.broker.fleet.elsewhere(s.rungs[0].target), errRungsUnclaimed)
		}
	}
	return all, nil
}

func (s *scheduler) backend() *backend { return s.rungs[0].backend }

// inTurn calls do between two of the scheduler's steps.
func (s *scheduler) inTurn(ctx context.Context, do func() error) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	select {
	case s.turn <- struct{}{}:
		defer s.endTurn()
		return do()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *scheduler) endTurn() { <-s.turn }

// ladderPlace is how far each rung has been read, beside the scheduler's own reading.
type ladderPlace struct {
	readings []*reading
	next     [len(rungWaits)]Position
}

func (at *ladderPlace) hasPassed(p parked) bool {
	i := slices.IndexFunc(at.readings, func(r *reading) bool { return r.source == p.source })
	return i >= 0 && p.handle.Position < at.next[i]
}

// read returns the next messages of a rung, whose bodies come to a batch or so. It needs the turn.
func (at *ladderPlace) read(s *scheduler, rung int) (found []parked, more bool, err error) {
	source := at.readings[rung].source
	page, err := source.Read(at.next[rung], pageBytes)
	if err != nil && s.broker.fleet != nil && s.rungs[0].current.Load() != at.readings[0] {
		err = errLadderMoved
	}
	if err != nil {
		return nil, false, errorOf(ErrUnavailable, "cannot read the delayed messages on backend %s: %w", s.backend().name, err)
	}
	at.next[rung] = page.Next
	var bytes int64
	for _, e := range page.Entries {
		if bytes > maxActionBytes {
			at.next[rung] = e.Position
			return found, true, nil
		}
		if e.Message.schedule() != nil {
			found, bytes = append(found, parked{s.rungs[rung], source, e.Handle, e.Message}), bytes+e.Message.size()
		}
	}
	return found, page.More, nil
}

// ladderWalk meets each delayed message once, while the scheduler goes on between its
// pages. One that changes rungs joins the end of the new one, so none is missed.
type ladderWalk struct {
	ladderPlace
	scheduler *scheduler
	meet      func([]parked) error
	// latest is the stamp after which sends are left out, so that quick senders cannot make the walk endless.
	latest int64
	// moved have been met, and may be met again on another rung.
	moved map[delayedKey]struct{}
}

// delayedKey stays the same as a message, or its series, goes from rung to rung.
type delayedKey [16]byte

func delayedKeyOf(m *Message) delayedKey {
	sum := sha256.Sum256(binary.LittleEndian.AppendUint64(m.identity(), uint64(m.schedule().sentAt())))
	return delayedKey(sum[:])
}

// noteLeaving comes before a move, since that may take effect even if it fails.
func (s *scheduler) noteLeaving(moving []parked) {
	for _, w := range s.walks {
		for _, p := range moving {
			if w.hasPassed(p) {
				w.moved[delayedKeyOf(p.message)] = struct{}{}
			}
		}
	}
}

func (w *ladderWalk) hasMet(p parked) (met bool) {
	if len(w.moved) > 0 {
		key := delayedKeyOf(p.message)
		_, met = w.moved[key]
		delete(w.moved, key)
	}
	return met
}

// walk passes the delayed messages to meet, which has the turn. Between pages it calls rest, which has not.
func (s *scheduler) walk(ctx context.Context, meet func([]parked) error, rest func() error) error {
	w := &ladderWalk{scheduler: s, meet: meet, latest: s.broker.stamps.next() + int64(clockSkew), moved: map[delayedKey]struct{}{}}
	if err := w.start(ctx); err != nil {
		return fmt.Errorf("cannot reach the delayed messages on backend %s: %w", s.backend().name, err)
	}
	defer s.inTurn(context.WithoutCancel(ctx), func() error { //nolint:errcheck // cannot fail
		s.walks = slices.DeleteFunc(s.walks, func(other *ladderWalk) bool { return other == w })
		return nil
	})
	sharing := func(read func() error) error { return cmp.Or(s.inTurn(ctx, read), rest()) }
	// A series climbs back to rungs that have been read, so the last pass keeps the turn. The
	// one before leaves it little to do.
	for range 2 {
		if err := w.pass(sharing); err != nil {
			return err
		}
	}
	if err := sharing(func() error { return w.pass(func(read func() error) error { return read() }) }); err != nil {
		return err
	}
	// A backend that is out of reach may say that there is no more.
	return s.backend().probe(ctx)
}

func (w *ladderWalk) start(ctx context.Context) (err error) {
	s := w.scheduler
	for giveUp := time.Now().Add(rungWait); ; {
		if w.readings, err = s.readings(); err == nil {
			break
		}
		if !errors.Is(err, errRungsUnclaimed) || time.Now().After(giveUp) || !pause(ctx.Done(), roomPoll) {
			return err
		}
	}
	return s.inTurn(ctx, func() error {
		s.walks = append(s.walks, w)
		return nil
	})
}

// pass reads each rung to its end, the longest first, and each page by way of run.
func (w *ladderWalk) pass(run func(read func() error) error) (err error) {
	for rung := len(w.next) - 1; rung >= 0 && err == nil; {
		err = run(func() error {
			page, more, err := w.read(w.scheduler, rung)
			if err != nil {
				return err
			}
			if !more {
				rung--
			}
			return w.meet(slices.DeleteFunc(page, func(p parked) bool { return w.hasMet(p) || p.message.schedule().sentAt() > w.latest }))
		})
	}
	return err
}
