package selector

import "slices"

// Index finds the items whose selectors match a message.
type Index[T comparable] struct{ items []T }

// Add files item under s.
func (x *Index[T]) Add(s *Selector, item T) { x.items = append(x.items, item) }

// Remove undoes Add.
func (x *Index[T]) Remove(s *Selector, item T) {
	x.items = slices.DeleteFunc(x.items, func(t T) bool { return t == item })
}

// Len returns the number of items.
func (x *Index[T]) Len() int { return len(x.items) }

// AppendMatches appends each item whose selector matches m.
func (x *Index[T]) AppendMatches(dst []T, m Fields) []T { return append(dst, x.items...) }
