package semantics

// pump fills a durable subscription from a backend's own topics. It writes the
// copies together with its own position, which are the acknowledgements of its feed.
type pump struct {
	*worker
	complaints
	broker *Broker
	sub    *subscription
	feed   tap
}

func (b *Broker) startPump(sub *subscription, on *backend) (*pump, error) {
	name := sub.key.feedName()
	store, err := on.topics.Collect(name, sub.topic)
	if err != nil {
		return nil, errorOf(ErrUnavailable, "cannot collect %s on backend %s: %w", sub.topic, on.name, err)
	}
	p := &pump{broker: b, sub: sub}
	p.feed.target = &target{backend: on, name: name, store: store}
	p.worker = startWorker(b, p, &p.feed)
	return p, nil
}

func (p *pump) step(now int64) (next int64, err error) {
	w, feed := newWork(), p.feed.current.Load()
	defer w.recycle()
	for next = now; w.bytes < maxWorkBytes; {
		entries, err := feed.read()
		if err != nil {
			return 0, err
		}
		if len(entries) == 0 {
			next = never
			break
		}
		for i := range entries {
			if err := p.copy(w, feed.source, &entries[i]); err != nil {
				return 0, err
			}
		}
	}
	if w.bytes == 0 {
		return next, nil
	}
	return next, w.applyNow()
}

func (p *pump) copy(w *work, feed Source, entry *Entry) error {
	if p.sub.takes(entry.Message) && p.sub.filter.Matches(entry.Message) {
		m, err := whole(entry.Message, feed, entry.Handle)
		if err != nil {
			return err
		}
		m = p.sub.copyOf(m)
		if err := p.sub.stored.accepts(m); err != nil {
			p.broker.log.Error("a durable subscription cannot take a message, which stays in its feed", "subscription", p.sub.key.name, "id", string(m.ID()), "cause", err)
			return nil
		}
		w.put(m, p.sub.stored.target, true)
	}
	w.plan.ack(p.feed.backend, feed, entry.Handle)
	w.bytes += answerOverhead
	return nil
}

func (p *pump) recover(cause error) {
	p.complain(p.broker.log, "cannot fill a durable subscription; trying again", cause, "subscription", p.sub.key.name)
	p.feed.current.Load().rewind()
}
