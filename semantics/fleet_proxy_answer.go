package semantics

func (p *proxy) answer(tag uint64, outcome Outcome, tx *Transaction) (err error) {
	s := p.session
	p.mu.Lock()
	covered := p.unacked.appendCovered(s.covered, tag, p.mode)
	for _, d := range covered {
		if p.ahead.add(d, 1); d.entry.state == ready {
			d.entry.state = taken
		}
		if p.closed {
			p.order(Order{Verb: orderKeep, Tag: ownersTag(d.entry)})
		}
	}
	p.mu.Unlock()
	s.touch(p.Consumer)
	if tx != nil {
		err = tx.addAnswers(p.Consumer, covered, outcome)
	} else {
		for _, d := range covered {
			s.answerAbroad(heldAnswer{p.Consumer, d, outcome})
		}
	}
	s.covered = emptied(covered)
	return err
}

// restore makes answered deliveries outstanding again, or gives them back if the consumer has closed.
func (p *proxy) restore(answers []heldAnswer) {
	if p.closed {
		p.conclude(answers, orderReturn)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	restored := make([]delivery, len(answers))
	for i, a := range answers {
		if restored[i] = a.delivery; a.delivery.entry.state == taken {
			a.delivery.entry.state = ready
		}
		p.ahead.add(a.delivery, -1)
	}
	if p.unacked.restore(restored); p.bundle != nil {
		p.bundle.restore(p.Consumer, restored)
		p.session.touch(p.bundle.whole)
	}
}

// conclude gives the owner the end of some answered deliveries.
func (p *proxy) conclude(answers []heldAnswer, verb uint8) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, a := range answers {
		p.ahead.add(a.delivery, -1)
		if p.letGo(a.delivery.entry, verb) {
			p.orders = appendToRun(p.orders, verb, ownersTag(a.delivery.entry))
		}
	}
	p.wake.send()
}

// letGo reports whether the owner still keeps the delivery.
func (p *proxy) letGo(e *entry, verb uint8) bool {
	if e.state == gone {
		p.spoilBy(verb)
		return false
	}
	p.unhold(e)
	if !p.request.Spec.Browse {
		p.unconfirmed = append(p.unconfirmed, conclusion{e, verb})
	}
	return true
}

func (p *proxy) unhold(e *entry) {
	if at, found := p.held.indexOf(ownersTag(e)); found {
		p.held.takeAt(at)
	}
}

// close returns once the owner has closed the guest, unless there is no owner just now.
func (p *proxy) close(how parting) {
	shown := p.session.outbox.recall(p.Consumer)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed, p.parted = true, &Order{Verb: orderClose, Arg: how.bits()}
	for _, e := range p.waiting {
		p.unhold(e)
	}
	unacked := p.unacked
	p.unacked, p.waiting = deliveries{}, nil
	for d := range unacked.takeThrough(p.lastTag) {
		p.unhold(d.entry)
		if d.tag > shown {
			continue
		}
		if p.parted.Tag = ownersTag(d.entry); p.mode == AutoAck && how.flushing {
			p.letGo(d.entry, orderSent)
		} else if p.mode != AutoAck {
			p.unacked.add(d)
		}
	}
	p.returned = p.unacked.count
	p.released = p.returned == 0
	p.orders = p.appendParting(p.orders)
	p.wake.send()
	for p.attached && !p.guestClosed {
		p.changed.Wait()
	}
}

// appendParting first has the owner set aside what is answered, which the closing must not return.
func (p *proxy) appendParting(orders []Order) []Order {
	for _, d := range p.held.list {
		if d.entry != nil {
			orders = appendToRun(orders, orderKeep, d.tag)
		}
	}
	return append(orders, *p.parted)
}

func (p *proxy) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.released, p.unacked = true, deliveries{}
	p.wake.send()
}
