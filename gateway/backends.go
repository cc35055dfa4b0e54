package gateway

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"jmsgate/semantics"
)

// backends are open, by name.
type backends map[string]semantics.Backend

// open opens all of the backends, or none.
func (s adapterSet) open() (backends, error) {
	var mu sync.Mutex
	opened := backends{}
	err := forEachBackend(s.byName, func(name string, a adapter) error {
		backend, err := a.open()
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			opened[name] = backend
		}
		return err
	})
	if err == nil {
		err = s.refuseStranding(opened)
	}
	if err != nil {
		return nil, errors.Join(err, opened.close())
	}
	return opened, nil
}

func (b backends) close() error {
	return forEachBackend(b, func(_ string, backend semantics.Backend) error { return backend.Close() })
}

// forEachBackend does all at once, so that the waits for those out of reach do not add up.
func forEachBackend[T any](byName map[string]T, do func(name string, item T) error) error {
	names := slices.Sorted(maps.Keys(byName))
	errs := make([]error, len(names))
	var running sync.WaitGroup
	for i, name := range names {
		running.Go(func() {
			if err := do(name, byName[name]); err != nil {
				errs[i] = backendError{name, err}
			}
		})
	}
	running.Wait()
	return errors.Join(errs...)
}

// backendError names its backend on each line, since a check finds many faults.
type backendError struct {
	backend string
	cause   error
}

func (e backendError) Error() string {
	prefix := fmt.Sprintf("backend %s: ", e.backend)
	return prefix + strings.ReplaceAll(e.cause.Error(), "\n", "\n"+prefix)
}

func (e backendError) Unwrap() error { return e.cause }
