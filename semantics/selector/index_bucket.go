package selector

// bucket holds the items that one key leads to, side by side for a fast scan.
type bucket[T comparable] struct {
	key     key
	members []member[T]
}

type member[T comparable] struct {
	item T
	// check must still match. It is nil if reaching the bucket is proof enough.
	check *Selector
	place *place[T]
}

// place tracks where a member is, so that removing it needs no search.
type place[T comparable] struct {
	bucket   *bucket[T]
	position int
}

func (b *bucket[T]) add(item T, check *Selector) *place[T] {
	p := &place[T]{bucket: b, position: len(b.members)}
	b.members = append(b.members, member[T]{item: item, check: check, place: p})
	return p
}

func (b *bucket[T]) endsWith(item T) bool {
	return len(b.members) > 0 && b.members[len(b.members)-1].item == item
}

func (p *place[T]) vacate() {
	members := p.bucket.members
	last := len(members) - 1
	members[p.position] = members[last]
	members[p.position].place.position = p.position
	clear(members[last:])
	p.bucket.members = members[:last]
}

// appendMatches accepts a nil bucket, which is empty.
func (b *bucket[T]) appendMatches(dst []T, m Fields) []T {
	if b == nil {
		return dst
	}
	for i := range b.members {
		if member := &b.members[i]; member.check.Matches(m) {
			dst = append(dst, member.item)
		}
	}
	return dst
}
