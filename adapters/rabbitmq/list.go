package rabbitmq

import (
	"bytes"
	"strings"

	"jmsgate/semantics"
)

// The first byte of a key in the state says what it is. AMQP cannot list queues or
// bindings, so each store has a key, whose value is the store's binding, if any.
const (
	recordKeys = "r"
	storeKeys  = "s"
)

func (s *store) listKey() string { return storeKeys + string([]byte{byte(s.name.Kind)}) + s.name.Name }

// enlist comes after the queue is made, so a crash between them leaves it empty and unlisted.
func (s *store) enlist() error {
	if _, listed := s.backend.state.lastSeen(s.listKey()); !listed {
		return s.backend.state.note(s.listKey(), []byte{})
	}
	s.watchHeld()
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
	all, err := b.state.read()
	if err != nil {
		return nil, err
	}
	found := map[string][]byte{}
	for key, value := range all {
		if strings.HasPrefix(key, kind+prefix) {
			found[key[len(kind):]] = bytes.Clone(value)
		}
	}
	return found, nil
}
