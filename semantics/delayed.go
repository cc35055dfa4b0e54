package semantics

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// errEnough ends a walk early.
var errEnough = errors.New("enough")

// delayedWalk is an operator's way through the delayed messages of all the backends in a scope.
type delayedWalk struct {
	DelayedScope
	Selection
	Progress
	// meet gets the picked ones of a page, while none can move. rest, unless nil, is called when they can.
	meet func(*scheduler, []parked) error
	rest func() error
	// repeatable says that beginning again would do no harm.
	repeatable bool
}

func (w *delayedWalk) run(ctx context.Context, b *Broker) error {
	picked, err := w.compile()
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(b.backends))
	if w.Backend != "" {
		if names = []string{w.Backend}; b.backends[w.Backend] == nil {
			return errorOf(ErrNotFound, "there is no backend %.80q", w.Backend)
		}
	}
	if w.rest == nil {
		w.rest = func() error { return nil }
	}
	wanted := within(w.To)
	for _, name := range names {
		s := b.backends[name].scheduler
		err := s.walk(ctx, func(page []parked) error {
			w.Scanned += int64(len(page))
			return w.meet(s, slices.DeleteFunc(page, func(p parked) bool { return !wanted(p.message.destination()) || !picked.picks(p.message) }))
		}, w.rest)
		switch {
		case errors.Is(err, errEnough):
			return nil
		case errors.Is(err, errLadderMoved) && (w.repeatable || w.Scanned == 0):
			return &Elsewhere{}
		case err != nil:
			return err
		}
	}
	return nil
}

// Delayed returns a page of the messages that are not yet due, the soonest first. It reads
// them all, and loads no body.
func (b *Broker) Delayed(ctx context.Context, scope DelayedScope, request BrowseRequest) (page DelayedPage, err error) {
	if request.Cursor != "" && (len(request.Cursor) != delayedCursorLength || strings.Trim(request.Cursor, "0123456789abcdef") != "") {
		return page, badCursor(request.Cursor)
	}
	limit, later := max(request.Limit, 1), 0
	// last is the cursor after which nothing can be on the page any more.
	last := "~"
	trim := func() {
		slices.SortFunc(page.Messages, func(a, b DelayedView) int { return strings.Compare(a.Cursor, b.Cursor) })
		if len(page.Messages) >= limit {
			page.Messages = slices.Delete(page.Messages, limit, len(page.Messages))
			last = page.Messages[limit-1].Cursor
		}
	}
	w := delayedWalk{DelayedScope: scope, Selection: request.Selection, repeatable: true, meet: func(_ *scheduler, picked []parked) error {
		page.Total += int64(len(picked))
		for _, p := range picked {
			at := delayedCursor(p.message)
			if at <= request.Cursor {
				continue
			}
			if later++; at < last {
				page.Messages = append(page.Messages, delayedView(p.message, at))
			}
		}
		trim()
		return nil
	}}
	if err = w.run(ctx, b); later > limit {
		page.Next = last
	}
	return page, err
}

const delayedCursorLength = 32

func delayedCursor(m *Message) string {
	at := dueRank(m)
	return fmt.Sprintf("%016x%016x", uint64(at.major), uint64(at.minor))
}

func delayedView(m *Message, cursor string) DelayedView {
	v := DelayedView{Message: m.detached(), To: m.destination(), Due: m.deliveryTime(), Cursor: cursor}
	if s, repeats := decodeSeries(m.field(fieldSeries)); repeats {
		v.Repeat, v.Repeat.Times = s.Repeat, s.left
	}
	return v
}

// CancelDelayed removes the selected messages before they are due. A repeated one is one
// message, with the id of its first copy, and all the copies to come go with it.
func (b *Broker) CancelDelayed(ctx context.Context, scope DelayedScope, action Action) (Progress, error) {
	w := &delayedWalk{DelayedScope: scope, Selection: action.Selection, repeatable: action.DryRun}
	w.meet = func(s *scheduler, picked []parked) error {
		picked = picked[:min(int64(len(picked)), action.left(&w.Progress))]
		if !action.DryRun && len(picked) > 0 {
			if err := s.cancel(picked); err != nil {
				return err
			}
		}
		if w.Done += int64(len(picked)); action.left(&w.Progress) == 0 {
			return errEnough
		}
		return nil
	}
	var reported int64
	w.rest = func() error {
		if w.Scanned > reported {
			reported = w.Scanned
			action.report(w.Progress)
		}
		return nil
	}
	err := w.run(ctx, b)
	if !action.DryRun && w.Done > 0 {
		b.log.Info("cancelled delayed messages", "count", w.Done)
	}
	return w.Progress, err
}

// cancel needs the turn.
func (s *scheduler) cancel(unwanted []parked) error {
	w := newWork()
	defer w.recycle()
	for _, p := range unwanted {
		w.plan.ack(s.backend(), p.source, p.handle)
	}
	w.plan.on(s.backend()).batch.SyncAcks = true
	err := w.applyNow()
	if err == nil {
		s.noteLeft(unwanted)
	} else {
		s.census.restart()
	}
	// Some of them may be in the scheduler's hands already.
	s.rewind()
	for _, r := range s.rungs {
		if current := r.current.Load(); current != nil {
			current.wake.send()
		}
	}
	return err
}
