package semantics

// route is where the messages for one destination go. It pins a queue until work.release.
type route struct {
	to      Destination
	name    []byte
	backend *backend
	// target is nil for a topic that only the gateway knows.
	target    *target
	temporary *temporary
	ttl       int64
	// checked are the settings under which a session was found to have the right to it.
	checked *settings
}

func (b *Broker) routeTo(to Destination) (r route, err error) {
	r = route{to: to, name: []byte(to.Name), ttl: b.settings.policyFor(to).DefaultTTL.Milliseconds()}
	if to.Kind.IsTemporary() {
		r.backend = b.backendOf(to)
		if r.temporary, err = b.findTemporary(to); err != nil {
			return route{}, err
		}
	} else if to.Kind == Queue {
		q, err := b.queue(to)
		if err != nil {
			return route{}, err
		}
		r.backend, r.target = q.backend, q.target
	} else if r.backend = b.backendOf(to); r.backend.topics != nil {
		if r.target, err = r.backend.declare(to); err != nil {
			return route{}, err
		}
	}
	return r, nil
}

func (r *route) queue() *storedQueue {
	if r.target == nil {
		return nil
	}
	return r.target.queue
}

// lead makes r the route of m, and checks that m can take it.
func (r *route) lead(b *Broker, w *work, m *Message) (err error) {
	if to := m.destination(); r.backend == nil || r.to != to {
		w.release(r)
		if *r, err = b.routeTo(to); err != nil {
			return err
		}
	}
	return r.accepts(m)
}

func (r *route) accepts(m *Message) error {
	if r.temporary != nil {
		return r.temporary.accepts()
	}
	if r.target == nil {
		return nil
	}
	return r.target.accepts(m)
}
