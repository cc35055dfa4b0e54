package semantics

import (
	"cmp"
	"maps"
	"slices"
)

// abroad is the part of a work that other members carry out, once its plan is stored.
type abroad struct {
	accepted []heldAnswer
	// promised are the records in the plan that name those messages, if they belong to a transaction.
	// They make the acknowledgements as lasting as its sends, whichever gateway then dies.
	promised []promise
	// vouched are the proxies whose owners must confirm before a receipt is given.
	vouched []*proxy
	posts   []post
}

type promise struct {
	backend *backend
	key     string
}

// waits reports whether the work cannot be finished without a word from another member.
func (a *abroad) waits() bool { return len(a.promised)+len(a.vouched)+len(a.posts) > 0 }

// answerAbroad passes on an outcome. An acknowledgement waits for the session's earlier sends.
func (s *Session) answerAbroad(a heldAnswer) {
	p := a.consumer.proxy
	s.relyOnOwner(p)
	if a.outcome != Accepted {
		p.conclude([]heldAnswer{a}, uint8(a.outcome))
		return
	}
	w := s.currentWork()
	w.abroad.accepted, w.bytes = append(w.abroad.accepted, a), w.bytes+answerOverhead
}

func (s *Session) relyOnOwner(p *proxy) {
	if s.unvouched == nil {
		s.unvouched = map[*proxy]struct{}{}
	}
	s.unvouched[p] = struct{}{}
}

// awaitOwners has the work at hand wait until other gateways have made the session's outcomes durable.
func (s *Session) awaitOwners() {
	if len(s.unvouched) > 0 {
		a := &s.currentWork().abroad
		a.vouched = slices.AppendSeq(a.vouched, maps.Keys(s.unvouched))
		clear(s.unvouched)
	}
}

func (s *Session) closeProxy(p *proxy, how parting) {
	p.close(how)
	maps.DeleteFunc(s.unvouched, func(other *proxy, _ struct{}) bool { return other.hasLeft() })
	if p.lastTag > 0 {
		s.relyOnOwner(p)
	}
}

// commitAbroad takes a transaction's answers to proxies. Without the journal, only an atomic
// backend gains by a record of them.
func (s *Session) commitAbroad(answers []heldAnswer, journalled bool) {
	w, ids := s.currentWork(), map[*proxy][][]byte{}
	for _, a := range answers {
		s.answerAbroad(a)
		if p := a.consumer.proxy; a.outcome == Accepted && (journalled || p.store.backend.traits.Atomic) {
			ids[p] = p.appendIdentity(ids[p], a.delivery.entry)
		}
	}
	for p, own := range ids {
		part := w.plan.on(p.store.backend)
		part.batch.Sync, part.batch.Fenced = true, true
		for _, record := range doomedRecords(doomedPrefix+p.request.Proxy+"."+randomName(), p.store.name, own) {
			part.batch.Records, part.promises = append(part.batch.Records, record), part.promises+1
			w.abroad.promised = append(w.abroad.promised, promise{p.store.backend, record.Key})
		}
		w.abroad.vouched = append(w.abroad.vouched, p)
	}
}

func (p *proxy) appendIdentity(ids [][]byte, e *entry) [][]byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	if e.message.hasAmbiguousID() {
		return ids
	}
	return append(ids, e.message.identity())
}

// check comes before the plan is applied: a transaction whose messages an owner has taken back must fail.
func (a *abroad) check() (err error) {
	if len(a.promised) > 0 {
		forEachConsumer(a.accepted, func(c *Consumer, answers []heldAnswer) { err = cmp.Or(err, c.proxy.awaitOwner(answers)) })
	}
	if err != nil {
		return errorOf(ErrRefused, "the transaction is rolled back: %w", err)
	}
	return nil
}

func (a *abroad) conclude(verb uint8) {
	forEachConsumer(a.accepted, func(c *Consumer, answers []heldAnswer) { c.proxy.conclude(answers, verb) })
	a.accepted = emptied(a.accepted)
}

// carryOut follows the storing of some works' plans. It fails each for which an owner cannot vouch.
func carryOut(f *fleet, works []*work) {
	for _, w := range works {
		w.abroad.conclude(orderAccept)
	}
	rounds := map[*proxy]uint64{}
	for _, w := range works {
		for _, p := range w.abroad.vouched {
			if rounds[p] == 0 {
				rounds[p] = p.askConfirmation()
			}
		}
	}
	for _, w := range works {
		if err := f.deliverPosts(w.abroad.posts); err != nil && len(w.receipts) > 0 {
			w.failure = cmp.Or(w.failure, err)
		}
		var err error
		for _, p := range w.abroad.vouched {
			err = cmp.Or(err, p.awaitConfirmation(rounds[p]))
		}
		if w.failure = cmp.Or(w.failure, err); err == nil {
			w.abroad.erasePromises()
		}
	}
}

// erasePromises may fail: a record that stays goes with the next tenure of its queue.
func (a *abroad) erasePromises() {
	for _, p := range a.promised {
		p.backend.Apply(&Batch{Records: []Record{{Key: p.key}}}, func(error) {})
	}
}

// resolve follows a plan whose outcome is unknown. Its record tells whether a transaction happened.
func (a *abroad) resolve(stop <-chan struct{}) {
	if len(a.promised) == 0 {
		a.conclude(orderReturn)
	} else if value, err := a.promised[0].backend.awaitRecord(a.promised[0].key, stop); value != nil {
		a.conclude(orderAccept)
	} else if err == nil {
		a.conclude(orderReturn)
	}
}

func restoreAbroad(answers []heldAnswer) {
	byProxy := map[*proxy][]heldAnswer{}
	for _, a := range answers {
		byProxy[a.consumer.proxy] = append(byProxy[a.consumer.proxy], a)
	}
	for p, own := range byProxy {
		p.restore(own)
	}
}
