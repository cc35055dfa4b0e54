package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"jmsgate/semantics"
)

// listing is what a backend with native names remembers of its queues.
type listing interface {
	NativeNames() (map[semantics.Destination]string, error)
	DepthAt(queue semantics.Destination, native string) (int64, error)
	Unlist(queue semantics.Destination) error
}

// refuseStranding fails if the config has left a queue's messages behind. Otherwise the
// backends forget the former names, so that what native clients write there stops no later start.
func (s adapterSet) refuseStranding(open backends) error {
	return forEachBackend(open, func(name string, backend semantics.Backend) error {
		list, hasNativeNames := backend.(listing)
		if !hasNativeNames {
			return nil
		}
		renamed, err := s.checkListed(name, list)
		for i := 0; i < len(renamed) && err == nil; i++ {
			err = list.Unlist(renamed[i])
		}
		return err
	})
}

// checkListed names the queues whose messages the config would strand, and returns
// those that have a new native name.
func (s adapterSet) checkListed(backend string, list listing) (renamed []semantics.Destination, err error) {
	names, err := list.NativeNames()
	problems := []error{err}
	for _, queue := range slices.SortedFunc(maps.Keys(names), func(a, b semantics.Destination) int { return cmp.Compare(a.Name, b.Name) }) {
		present, _ := s.byName[backend].nativeName(queue) // empty if it can have none
		former, home := cmp.Or(names[queue], present), s.cfg.BackendOf(queue).Name
		if former != present {
			renamed = append(renamed, queue)
		}
		if former == present && (home == backend || former == "") || former != present && s.isServed(backend, former) {
			continue
		}
		switch depth, err := list.DepthAt(queue, former); {
		case err != nil:
			problems = append(problems, fmt.Errorf("cannot count the messages of %s in %q: %w", queue, former, err))
		case depth > 0 && home != backend:
			problems = append(problems, fmt.Errorf("the config puts %s on backend %s, but messages (about %d) still wait for it on backend %s: "+
				"put it back until they are consumed", queue, home, depth, backend))
		case depth > 0:
			problems = append(problems, fmt.Errorf("the config makes %s %q, but messages (about %d) still wait for it in %q: "+
				"put its native_name back until they are consumed, or give that name to another queue", queue, present, depth, former))
		}
	}
	return renamed, errors.Join(problems...)
}

// isServed reports whether the config has a queue of that native name.
func (s adapterSet) isServed(backend, native string) bool {
	return slices.ContainsFunc(namedDestinations(s.cfg), func(d semantics.Destination) bool {
		name, _ := s.byName[backend].nativeName(d) // checkNativeNames reports a failure
		return d.Kind == semantics.Queue && name == native && s.cfg.BackendOf(d).Name == backend
	})
}
