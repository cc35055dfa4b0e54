package semantics

import (
	"context"
	"errors"
	"fmt"
)

// maxActionBytes bounds the messages that an operator's action has in hand.
const maxActionBytes = 4 << 20

// cursor is a place in a queue. A position lasts only as long as its claim, so after that
// the number of messages that came before stands in for it.
type cursor struct {
	claim, passed int64
	next          Position
}

const cursorFormat = "%x-%x-%x"

func (c cursor) String() string { return fmt.Sprintf(cursorFormat, c.claim, c.passed, uint64(c.next)) }

func parseCursor(text string) (c cursor, err error) {
	if text == "" {
		return c, nil
	}
	if _, err = fmt.Sscanf(text, cursorFormat, &c.claim, &c.passed, &c.next); err != nil || c.String() != text || c.passed < 0 || c.next >= 1<<56 {
		return cursor{}, badCursor(text)
	}
	return c, nil
}

func badCursor(text string) error {
	return errorOf(ErrInvalid, "%.80q is not the cursor of a page", text)
}

// Browse returns a page of the messages of a queue or a durable subscription, those in flight too.
func (b *Broker) Browse(ctx context.Context, ref Ref, request BrowseRequest) (page MessagePage, err error) {
	from, err := parseCursor(request.Cursor)
	if err != nil {
		return page, err
	}
	err = b.walk(ref, request.Selection, func(w *walk) (err error) {
		if from.claim == w.queue.serial {
			w.next, w.Scanned = from.next, from.passed
		}
		w.skip = from.passed
		if page.Messages, err = w.look(ctx, max(request.Limit, 1), request.HeadsOnly); err == nil && !w.finished {
			page.Next = cursor{w.queue.serial, w.Scanned, w.next}.String()
		}
		page.Scanned = max(w.Scanned-from.passed, 0)
		return err
	})
	return page, err
}

func (b *Broker) walk(ref Ref, selection Selection, do func(*walk) error) error {
	picked, err := selection.compile()
	if err != nil {
		return err
	}
	return b.visit(ref, func(q *queue) error {
		w, err := q.newWalk(picked)
		if err != nil {
			return err
		}
		return do(w)
	})
}

// look returns the next picked messages, and leaves them as they are.
func (w *walk) look(ctx context.Context, limit int, headsOnly bool) ([]MessageView, error) {
	var views []MessageView
	var handles []Handle
	for bytes, full := int64(0), false; !full && !w.finished; {
		now := nowMillis()
		err := w.step(ctx, func(m met) bool {
			if full = len(views) >= limit || bytes > maxActionBytes; full {
				return false
			}
			v := m.view(now)
			if v.Message = v.Message.detached(); headsOnly {
				bytes += v.Message.footprint()
			} else {
				bytes += v.Message.size()
			}
			views, handles = append(views, v), append(handles, m.stored.Handle)
			return true
		})
		if err != nil {
			return nil, err
		}
	}
	if headsOnly {
		return views, nil
	}
	return w.loadBodies(views, handles)
}

// loadBodies leaves out the messages that have been acknowledged meanwhile.
func (w *walk) loadBodies(views []MessageView, handles []Handle) (loaded []MessageView, err error) {
	loaded = views[:0]
	for i, v := range views {
		if v.Message, err = whole(v.Message, w.queue.source, handles[i]); err == nil {
			loaded = append(loaded, v)
		} else if !errors.Is(err, ErrGone) {
			return nil, err
		}
	}
	return loaded, nil
}
