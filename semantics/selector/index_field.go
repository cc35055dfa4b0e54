package selector

// fieldTable holds the items that are anchored on one field.
type fieldTable[T comparable] struct {
	name     string
	position int // in Index.tables
	buckets  map[key]*bucket[T]
}

// add files item under each key, and returns where.
func (t *fieldTable[T]) add(keys []key, item T, check *Selector) []*place[T] {
	places := make([]*place[T], 0, len(keys))
	for _, k := range keys {
		b := t.buckets[k]
		if b == nil {
			b = &bucket[T]{key: k}
			t.buckets[k] = b
		}
		if !b.endsWith(item) { // a key may repeat, as in "a = 1 OR a = 1"
			places = append(places, b.add(item, check))
		}
	}
	return places
}

func (t *fieldTable[T]) remove(places []*place[T]) {
	for _, p := range places {
		p.vacate()
		if len(p.bucket.members) == 0 {
			delete(t.buckets, p.bucket.key)
		}
	}
}

// crowd counts the members under those keys. It accepts a nil table.
func (t *fieldTable[T]) crowd(keys []key) int {
	if t == nil {
		return 0
	}
	count := 0
	for _, k := range keys {
		if b := t.buckets[k]; b != nil {
			count += len(b.members)
		}
	}
	return count
}

func (t *fieldTable[T]) appendMatches(dst []T, m Fields) []T {
	v := m.Field(t.name)
	if v.Kind.isText() {
		dst = t.buckets[textKey(borrowString(v.Text))].appendMatches(dst, m)
	}
	if v.Kind == Untyped {
		v = untypedScalar(v)
	}
	if k := scalarKey(v); k.kind != Null {
		dst = t.buckets[k].appendMatches(dst, m)
	}
	return dst
}
