package semantics

import (
	"errors"
	"sync"
)

// work is what a session has gathered since its last flush: a plan for the
// backends, and all that follows once that is stored.
type work struct {
	plan     plan
	settled  []settlement
	fanout   fanout
	expiring []expiring
	abroad   abroad
	// pinned are the queues to unpin once this work, and so all before it, is finished.
	pinned []*storedQueue
	// relied are the queues whose own changes the receipts vouch for.
	relied   []*queue
	receipts []Event
	// receiptText backs the receipts. It outlives the work, so it is never reused.
	receiptText  []byte
	receiptBytes int
	// failure takes the place of the receipts.
	failure  error
	starting []*Consumer
	draining []drainRequest
	claims   []*idClaim
	reserved []*backlog
	bytes    int64

	// route is that of the last delayed message that the work delivers.
	route     route
	published publications
	expired   int64
	matches   []*subscription
}

// expiring is a queue that the plan gives a message with an expiration.
type expiring struct {
	queue *storedQueue
	at    int64
}

var works = sync.Pool{New: func() any { return new(work) }}

func newWork() *work { return works.Get().(*work) }

func (w *work) recycle() {
	w.release(&w.route)
	for _, q := range w.pinned {
		q.pins.unpin()
	}
	unreserve(w.reserved)
	w.plan.reset()
	w.fanout.reset()
	*w = work{
		plan:     w.plan,
		pinned:   emptied(w.pinned),
		reserved: emptied(w.reserved),
		expiring: emptied(w.expiring),
		settled:  emptied(w.settled),
		abroad:   abroad{accepted: emptied(w.abroad.accepted)},
		fanout:   w.fanout,
		relied:   emptied(w.relied),
		receipts: emptied(w.receipts),
		// Only the unused tail of the text goes on.
		receiptText: w.receiptText[len(w.receiptText):],
		matches:     w.matches,
		published:   w.published.emptied(),
	}
	works.Put(w)
}

func (w *work) put(m *Message, to *target, moved bool) {
	w.plan.send(m, to, moved)
	w.bytes += m.footprint()
	if at := m.Expiration(); at != 0 && to.queue != nil {
		w.expiring = append(w.expiring, expiring{to.queue, at})
	}
}

// release gives up a route, once what was sent by it is stored.
func (w *work) release(r *route) {
	if q := r.queue(); q != nil {
		w.pinned = append(w.pinned, q)
	}
	*r = route{}
}

// forward sends a message that is due to its destination.
func (w *work) forward(b *Broker, r *route, m *Message, moved bool) {
	w.published.note(b, r.to)
	switch t := r.temporary; {
	case r.target != nil:
		w.put(m, r.target, moved)
	case t == nil:
		w.matches = b.topics.appendMatches(w.matches, r.to.Name, m)
	case t.member != "":
		w.abroad.posts, w.bytes = append(w.abroad.posts, post{t, m}), w.bytes+m.footprint()
	case t.queue == nil:
		w.matches = t.subscriptions.appendMatches(w.matches, r.to.Name, m)
	default:
		w.fanout.add(0, t.queue, sharedCopy{m, entryOverhead + m.footprint()})
		w.bytes += m.footprint()
	}
	if len(w.matches) == 0 {
		return
	}
	w.copyToMatches(m, moved)
}

// copyToMatches gives each matching subscription its copy (§4.2.2). Those with no
// store get theirs when the plan is done, so that no subscriber sees part of a
// transaction that then fails.
func (w *work) copyToMatches(m *Message, moved bool) {
	m.shared = len(w.matches) > 1
	buffered := 0
	for _, sub := range w.matches {
		switch {
		case !sub.takes(m):
		case sub.stored != nil:
			w.put(sub.copyOf(m), sub.stored.target, moved)
		default:
			w.fanout.add(buffered, sub.buffered, sharedCopy{m, entryOverhead + m.footprint()/int64(len(w.matches))})
			buffered++
		}
	}
	w.matches = emptied(w.matches)
	if buffered > 0 {
		w.bytes += m.footprint() + int64(buffered)*16
	}
}

// recordIDs adds the claimed duplicate ids to the plan.
func (w *work) recordIDs() {
	for _, claim := range w.claims {
		if len(claim.ids) == 0 {
			continue
		}
		batch := &w.plan.on(claim.backend).batch
		batch.Records, batch.Sync, w.plan.atomic = append(batch.Records, claim.record()), true, true
		batch.Fenced = batch.Fenced || !claim.grantedAt.IsZero()
	}
}

// stored does what follows the storing of the plan's sends.
func (w *work) stored() {
	w.count()
	w.fanout.deliver()
	for _, x := range w.expiring {
		x.queue.expectExpiry(x.at)
	}
}

// applyNow stores the work of the broker's own, which moves messages, and waits.
func (w *work) applyNow() error {
	w.plan.atomic = true
	err := w.plan.apply()
	if err == nil {
		w.stored()
	} else if !errors.Is(err, ErrRefused) {
		// The caller reads its stores again, and they must by then show what happened.
		_ = w.plan.applyEach(func(b *Batch) Batch { return Batch{SyncAcks: len(b.Acks) > 0} })
	}
	return err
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
