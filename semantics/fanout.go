package semantics

// fanout gathers published messages by non-durable subscription, so that each
// subscription's lock is taken once for the lot.
type fanout struct {
	targets []fanoutTarget
	indexOf map[*queue]int
}

type fanoutTarget struct {
	queue  *queue
	copies []sharedCopy
}

// add takes a guess at the target's index, which is right whenever a message goes
// to the same subscriptions as the first one did.
func (f *fanout) add(guess int, q *queue, c sharedCopy) {
	if guess >= len(f.targets) || f.targets[guess].queue != q {
		guess = f.find(q)
	}
	target := &f.targets[guess]
	target.copies = append(target.copies, c)
}

func (f *fanout) find(q *queue) int {
	at, found := f.indexOf[q]
	if found {
		return at
	}
	if f.indexOf == nil {
		f.indexOf = map[*queue]int{}
	}
	at = len(f.targets)
	f.indexOf[q] = at
	if at < cap(f.targets) {
		f.targets = f.targets[:at+1] // keeps the room for copies that is there
	} else {
		f.targets = append(f.targets, fanoutTarget{})
	}
	f.targets[at].queue = q
	return at
}

func (f *fanout) deliver() {
	for _, target := range f.targets {
		target.queue.accept(target.copies)
	}
}

func (f *fanout) awaitRoom(mustGoOn func() bool) {
	for _, target := range f.targets {
		target.queue.awaitRoom(mustGoOn)
	}
}

func (f *fanout) appendQueues(dst []*queue) []*queue {
	for _, target := range f.targets {
		dst = append(dst, target.queue)
	}
	return dst
}

func (f *fanout) reset() {
	for i, target := range f.targets {
		delete(f.indexOf, target.queue)
		f.targets[i] = fanoutTarget{copies: emptied(target.copies)}
	}
	f.targets = f.targets[:0]
}
