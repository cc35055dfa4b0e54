package rabbitmq

import (
	"jmsgate/semantics"
)

// The first byte of a key in the state says what it is. AMQP cannot list queues or
// bindings, so each store has a key. Its value is a queue's native name, which early
// releases left empty, or a private store's binding, if any.
const (
	recordKeys = "r"
	storeKeys  = "s"
	writerKeys = "w"
	tenureKeys = "t"
)

func listKey(d semantics.Destination) string {
	return storeKeys + string([]byte{byte(d.Kind)}) + d.Name
}

// enlist comes after the queue is made, so a crash between them leaves it empty and unlisted.
// One that was just made is listed afresh, since another gateway may have deleted its namesake.
func (s *store) enlist(made bool) error {
	state, key := s.backend.state, listKey(s.name)
	value, listed := state.lastSeen(key)
	if made {
		value, listed = nil, false
	} else if listed {
		s.watchHeld()
	} else if s.name.Kind == semantics.Private {
		// Another gateway may have noted a binding, which must not be overwritten.
		if err := state.catchUp(); err != nil {
			return err
		}
		_, listed = state.lastSeen(key)
	}
	switch {
	case s.name.Kind == semantics.Queue && string(value) != s.native:
		return state.note(key, []byte(s.native))
	case !listed:
		return state.note(key, []byte{})
	}
	return nil
}

// List implements semantics.Backend.
func (b *Backend) List() (names []semantics.Destination, err error) {
	stores, err := b.stateUnder(storeKeys, "")
	for key := range stores {
		if key != "" {
			names = append(names, semantics.Destination{Kind: semantics.Kind(key[0]), Name: key[1:]})
		}
	}
	return names, err
}

// State implements semantics.Backend.
func (b *Backend) State(prefix string) (map[string][]byte, error) {
	return b.stateUnder(recordKeys, prefix)
}

func (b *Backend) stateUnder(kind, prefix string) (map[string][]byte, error) {
	if b.closed.Load() {
		return nil, errClosed
	}
	if err := b.state.refresh(); err != nil {
		return nil, err
	}
	return b.state.under(kind, prefix), nil
}
