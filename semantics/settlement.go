package semantics

import (
	"cmp"
	"errors"
	"slices"
	"sync"
)

// settlement is a taken message that leaves its queue with the batch.
type settlement struct {
	queue *queue
	entry *entry
}

// forEachQueue calls do under the lock of each run of settlements in one queue.
func forEachQueue(settlements []settlement, do func(*queue, *entry)) {
	for len(settlements) > 0 {
		q := settlements[0].queue
		q.mu.Lock()
		for ; len(settlements) > 0 && settlements[0].queue == q; settlements = settlements[1:] {
			do(q, settlements[0].entry)
		}
		q.advance()
		q.mu.Unlock()
	}
}

// unsettle returns messages whose acknowledgement was not stored.
func unsettle(settlements []settlement) {
	now := nowMillis()
	forEachQueue(settlements, func(q *queue, e *entry) { q.giveBack(e, now) })
}

// concludeMove follows a batch of the broker's own that acknowledged some taken messages.
func concludeMove(settlements []settlement, outcome error) {
	switch {
	case outcome == nil:
		forEachQueue(settlements, func(q *queue, e *entry) {
			q.freeBacklog()
			q.settled(e)
		})
	case errors.Is(outcome, ErrRefused):
		unsettle(settlements)
	default:
		resolve(settlements)
	}
}

// resolve follows acknowledgements whose outcome is unknown. Their messages stay
// taken until the store can say which of them it still has, which resolve waits for.
func resolve(settlements []settlement) {
	byQueue := map[*queue][]settlement{}
	for _, s := range settlements {
		byQueue[s.queue] = append(byQueue[s.queue], s)
	}
	var resolving sync.WaitGroup
	defer resolving.Wait()
	for q, own := range byQueue {
		if q.buffer != nil {
			unsettle(own)
		} else {
			resolving.Go(func() { q.resolve(own) })
		}
	}
}

func (q *queue) resolve(settlements []settlement) {
	slices.SortFunc(settlements, func(a, b settlement) int { return cmp.Compare(a.entry.handle.Position, b.entry.handle.Position) })
	err := q.stored.backend.applyNow(&Batch{SyncAcks: true})
	for err == nil && len(settlements) > 0 {
		var page Page
		if page, err = q.source.Read(settlements[0].entry.handle.Position, pageBytes); err != nil {
			break
		}
		read := 0
		for read < len(settlements) && (!page.More || settlements[read].entry.handle.Position < page.Next) {
			read++
		}
		now := nowMillis()
		forEachQueue(settlements[:read], func(q *queue, e *entry) {
			if _, kept := slices.BinarySearchFunc(page.Entries, e.handle.Position, byPosition); kept {
				q.giveBack(e, now)
			} else {
				q.settled(e)
			}
		})
		settlements = settlements[read:]
	}
	if err != nil {
		q.Lost(err)
	}
}

func byPosition(e Entry, position Position) int { return cmp.Compare(e.Position, position) }
