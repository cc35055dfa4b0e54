package codec

import (
	"iter"
	"math"
)

// Items reads the items of a list or map in turn. Past the last, and after a fault,
// each read gives null or the default; Err reports the first fault.
type Items struct {
	rest []byte
	left int
	err  error
}

// List opens a list. Null counts as an empty one.
func (v Value) List() Items { return v.open(List8, "list") }

// Map opens a map, whose items are keys and values by turns. Null counts as an empty one.
func (v Value) Map() Items { return v.open(Map8, "map") }

func (v Value) open(want byte, name string) Items {
	switch {
	case v.IsNull(), v.Code() == List0 && want == List8:
		return Items{}
	case v.Type() != want:
		return Items{err: Malformed("format code %#02x where a %s belongs", v.Code(), name)}
	}
	return openContent(v.Code(), v.Content())
}

func openContent(code byte, content []byte) Items {
	count, rest, ok := cutCount(code, content)
	if !ok || count > uint64(len(rest)) || count == 0 && len(rest) > 0 || code&^wide == Map8 && count%2 != 0 {
		return Items{err: Malformed("a list or map of %d bytes claims %d items", len(rest), count)}
	}
	return Items{rest: rest, left: int(count)}
}

func cutCount(code byte, content []byte) (count uint64, rest []byte, ok bool) {
	width := int(headSizes[code]) - 1
	if len(content) < width {
		return 0, nil, false
	}
	return bigEndian(content[:width]), content[width:], true
}

// Left is the number of unread items.
func (it *Items) Left() int { return it.left }

// Err is the first fault that reading has met.
func (it *Items) Err() error { return it.err }

// Fail records a fault, unless err is nil or there has been one.
func (it *Items) Fail(err error) {
	if it.err == nil && err != nil {
		*it = Items{err: err}
	}
}

// Next reads an item of any type.
func (it *Items) Next() Value {
	if it.left == 0 {
		return nil
	}
	v, rest, err := Cut(it.rest)
	it.rest, it.left = rest, it.left-1
	if it.left == 0 && len(rest) > 0 {
		err = Malformed("a list or map has %d bytes after its last item", len(rest))
	}
	it.Fail(err)
	return v
}

// Skip passes over n items.
func (it *Items) Skip(n int) {
	for range n {
		it.Next()
	}
}

func (it *Items) expect(ok bool, v Value, want string) {
	if !ok && !v.IsNull() {
		it.Fail(Malformed("format code %#02x where %s belongs", v.Code(), want))
	}
}

// Bool reads a boolean; null is false.
func (it *Items) Bool() bool {
	v := it.Next()
	b, ok := v.Bool()
	it.expect(ok, v, "a boolean")
	return b
}

// OptionalUint reads an unsigned integer of up to 32 bits.
func (it *Items) OptionalUint() (n uint32, present bool) {
	v := it.Next()
	long, ok := v.Unsigned()
	it.expect(ok && long <= math.MaxUint32, v, "an unsigned integer")
	return uint32(long), ok
}

// UintOr gives absent for null.
func (it *Items) UintOr(absent uint32) uint32 {
	if n, present := it.OptionalUint(); present {
		return n
	}
	return absent
}

// Uint reads a mandatory field.
func (it *Items) Uint(name string) uint32 {
	n, present := it.OptionalUint()
	if !present {
		it.Fail(Malformed("the field %s is missing", name))
	}
	return n
}

// Bytes reads a string, symbol or binary; null is nil.
func (it *Items) Bytes() []byte {
	v := it.Next()
	if t := v.Type(); t == String8 || t == Symbol8 || t == Binary8 {
		return v.Content()
	}
	it.expect(false, v, "a string, symbol or binary")
	return nil
}

// Pairs yields the keys and values of a map, up to its first fault.
func (v Value) Pairs() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for items := v.Map(); items.Left() > 0 && yield(items.Next(), items.Next()); {
		}
	}
}

// Get returns what a map has for a string or symbol.
func (v Value) Get(name string) Value {
	for key, value := range v.Pairs() {
		if key.Is(name) {
			return value
		}
	}
	return nil
}

// Elements yields the items of a list or array, up to its first fault. One of an
// array is valid until the next, and lacks the array's descriptor.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Type() != Array8 {
			for items := v.List(); items.Left() > 0 && yield(items.Next()); {
			}
			return
		}
		var element Value
		_ = eachElement(v.Code(), v.Content(), func(code byte, data []byte) error { // the fault only ends it
			if element = append(append(element[:0], code), data...); !yield(element) {
				return ErrMalformed
			}
			return nil
		})
	}
}

// Has reports whether a field of one or several symbols has that one.
func (v Value) Has(symbol string) bool {
	for element := range v.Elements() {
		if element.Is(symbol) {
			return true
		}
	}
	return v.Is(symbol)
}
