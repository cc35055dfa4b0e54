package semantics

import "sync"

// work is what a session has gathered since its last flush: one batch for the
// backend, and all that follows once the batch is stored.
type work struct {
	batch   Batch
	settled []settlement
	fanout  fanout
	// relied are the queues whose own changes the receipts vouch for.
	relied   []*queue
	receipts []Event
	// receiptText backs the receipts. It outlives the work, so it is never reused.
	receiptText  []byte
	receiptBytes int
	starting     []*Consumer
	bytes        int64

	stores  []Store
	matches []*subscription
}

// settlement is a taken message that leaves its queue with the batch.
type settlement struct {
	queue *queue
	entry *entry
}

var works = sync.Pool{New: func() any { return new(work) }}

func newWork() *work { return works.Get().(*work) }

func (w *work) recycle() {
	w.fanout.reset()
	*w = work{
		batch:    Batch{Sends: emptied(w.batch.Sends), Acks: emptied(w.batch.Acks)},
		settled:  emptied(w.settled),
		fanout:   w.fanout,
		relied:   emptied(w.relied),
		receipts: emptied(w.receipts),
		// Only the unused tail of the text goes on.
		receiptText: w.receiptText[len(w.receiptText):],
		stores:      emptied(w.stores),
		matches:     w.matches,
	}
	works.Put(w)
}

func (w *work) store(send Send) {
	w.batch.Sends = append(w.batch.Sends, send)
	w.batch.Sync = w.batch.Sync || send.Message.Persistent()
	w.bytes += send.Message.footprint() * int64(len(send.To))
}

// publish gives a copy to each matching subscription that is older than sentAt
// (§4.2.2, §7.9). Those with no store get theirs when the batch is done, so that
// no subscriber sees part of a transaction that then fails.
func (w *work) publish(topics *topicTree, topic string, m *Message, sentAt int64, moved bool) {
	w.matches = topics.appendMatches(w.matches, topic, m)
	m.shared = len(w.matches) > 1
	first, buffered := len(w.stores), 0
	for _, sub := range w.matches {
		switch {
		case sub.since > sentAt && !m.audienceWhenDue():
		case sub.queue.buffer == nil:
			w.stores = append(w.stores, sub.queue.stores...)
		default:
			w.fanout.add(buffered, sub.queue, sharedCopy{m, entryOverhead + m.footprint()/int64(len(w.matches))})
			buffered++
		}
	}
	w.matches = emptied(w.matches)
	if buffered > 0 {
		w.bytes += m.footprint() + int64(buffered)*16
	}
	if to := w.stores[first:]; len(to) > 0 {
		w.store(Send{Message: m, To: to, Moved: moved})
	}
}

func (w *work) addReceipt(receipt []byte) {
	if cap(w.receiptText)-len(w.receiptText) < len(receipt) || w.receiptText == nil {
		w.receiptText = make([]byte, 0, max(len(receipt), 4<<10))
	}
	start := len(w.receiptText)
	w.receiptText = append(w.receiptText, receipt...)
	w.receipts = append(w.receipts, Event{Receipt: w.receiptText[start:]})
	w.receiptBytes += len(receipt) + receiptOverhead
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
