package auth

import (
	"cmp"
	"time"
)

const maxGeneration = 20_000

// recent keeps a value for one to two spans after it was last set, or less when very many are.
type recent[V comparable] struct {
	span       time.Duration
	young, old map[culprit]V
	since      time.Time
}

func (r *recent[V]) get(c culprit) V {
	r.age()
	return cmp.Or(r.young[c], r.old[c])
}

func (r *recent[V]) set(c culprit, value V) {
	r.age()
	r.young[c] = value
}

func (r *recent[V]) forget(c culprit) {
	delete(r.young, c)
	delete(r.old, c)
}

func (r *recent[V]) age() {
	elapsed := time.Since(r.since)
	if elapsed < r.span && len(r.young) < maxGeneration {
		return
	}
	r.old, r.young, r.since = r.young, map[culprit]V{}, time.Now()
	if elapsed >= 2*r.span {
		r.old = nil
	}
}
