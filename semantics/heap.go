package semantics

import "math"

// rank orders the items of a heap, least first.
type rank struct{ major, minor int64 }

func (r rank) before(other rank) bool {
	return r.major < other.major || r.major == other.major && r.minor < other.minor
}

type ranked[T any] struct {
	rank  rank
	value T
}

// heap is a binary min-heap. container/heap would cost an allocation and a dozen
// indirect calls for every message.
type heap[T any] []ranked[T]

// first is the rank of the least item, or one after all ranks.
func (h heap[T]) first() rank {
	if len(h) == 0 {
		return rank{math.MaxInt64, math.MaxInt64}
	}
	return h[0].rank
}

// leads reports whether the heap has an item before that rank.
func (h heap[T]) leads(other rank) bool { return len(h) > 0 && h[0].rank.before(other) }

func (h *heap[T]) push(r rank, value T) {
	items := append(*h, ranked[T]{})
	at := len(items) - 1
	for at > 0 && r.before(items[(at-1)/2].rank) {
		items[at] = items[(at-1)/2]
		at = (at - 1) / 2
	}
	items[at] = ranked[T]{r, value}
	*h = items
}

func (h *heap[T]) pop() T {
	items := *h
	top, end := items[0].value, len(items)-1
	last, at := items[end], 0
	for child := 1; child < end; child = 2*at + 1 {
		if child+1 < end && items[child+1].rank.before(items[child].rank) {
			child++
		}
		if !items[child].rank.before(last.rank) {
			break
		}
		items[at], at = items[child], child
	}
	items[at] = last
	items[end] = ranked[T]{}
	*h = items[:end]
	return top
}

// emptied returns s with no length, and with nothing kept alive by its room.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}
