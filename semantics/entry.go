package semantics

type entryState uint8

const (
	// ready: waiting for a consumer.
	ready entryState = iota
	// resting: waiting for the time of its next delivery.
	resting
	// reserved: waiting for its group's consumer, or for its group to be free.
	reserved
	// taken: with a consumer, in a transaction, or on its way out of the store.
	taken
	// gone: no longer the queue's. Lanes drop such entries as they meet them.
	gone
)

// entry is a message that a queue has in memory. The queue's lock guards all but handle.
type entry struct {
	handle   Handle
	message  *Message
	attempts Attempts
	// cost is what the entry counts against the queue's memory.
	cost int64
	// holders counts the lanes, closed consumers and unwritten marks that refer to
	// it. A ready entry with none leaves memory, and stays in the store.
	holders int32
	state   entryState
	// fate is what the entry counts as if it leaves the queue.
	fate event
	// group is set while the entry is reserved in that group, or out of it.
	group *group
}

// rank is the entry's place in the order of delivery.
func (e *entry) rank() rank { return rank{-int64(e.message.Priority()), int64(e.handle.Position)} }

// take ends an entry's wait.
func (q *queue) take(e *entry) {
	switch e.state {
	case taken, gone:
		return
	case resting:
		if q.resting.count--; e.group != nil {
			e.group.resting--
		}
	case reserved:
		q.unreserve(e)
		fallthrough
	case ready:
		if q.buffer != nil {
			q.buffer.waiting -= e.message.footprint()
			q.buffer.count--
		}
	}
	e.state = taken
}

// smallBody is a size that costs less to keep than to load again.
const smallBody = 128

const reportStep = 16 << 10

// hold changes what the queue counts against the broker's memory.
func (q *queue) hold(bytes int64) {
	memory := q.broker.memory
	if q.held += bytes; q.buffer != nil {
		memory.buffered.Add(bytes)
		return
	}
	// The tally is shared by all cores, so a queue that holds much reports in steps.
	if drift := q.held - q.reported; max(drift, -drift) > min(q.held/16, reportStep) {
		memory.cached.change(q.reported, q.held)
		q.reported = q.held
	}
}

func (q *queue) setCost(e *entry, cost int64) {
	if q.ended == nil {
		q.hold(cost - e.cost)
	}
	e.cost = cost
}

// admit brings a stored message into memory; with its body, if there is room.
// shared says that the message is part of a larger buffer.
func (q *queue) admit(stored *Entry, shared bool) *entry {
	m, memory := stored.Message, q.broker.memory
	switch size := m.footprint(); {
	case len(m.body) > smallBody && (q.held+size > memory.bodyShare/2 || memory.cached.total.Load()+size > memory.bodyShare):
		m = m.withoutBody()
	case shared:
		m = m.detached()
	}
	e := &entry{handle: stored.Handle, message: m, attempts: stored.Attempts}
	q.entries.add(e)
	q.setCost(e, m.footprint())
	return e
}

// shedBody frees a body that the store can give back.
func (q *queue) shedBody(e *entry, ifLargerThan int) {
	if q.buffer == nil && len(e.message.body) > ifLargerThan {
		e.message = e.message.withoutBody()
		q.setCost(e, e.message.footprint())
	}
}

// whole returns m with its body. It may wait for the backend, so no lock is held.
func whole(m *Message, source Source, handle Handle) (*Message, error) {
	if m.HasBody() {
		return m, nil
	}
	body, err := source.Load(handle)
	if err != nil {
		return nil, errorOf(ErrUnavailable, "cannot load the body of message %s: %w", m.ID(), err)
	}
	return m.withBody(body), nil
}

// unhold ends one reference to e.
func (q *queue) unhold(e *entry) {
	e.holders--
	q.evictIfUnwanted(e)
}

func (q *queue) evictIfUnwanted(e *entry) {
	if e.state == ready && e.holders == 0 {
		q.forget(e)
	}
}

// forget takes an entry out of memory, once the store knows all about it. A Read
// that is under way may have seen the store before that, so the entry stays until
// the Read is absorbed.
func (q *queue) forget(e *entry) {
	if q.feeder.reading {
		q.feeder.toForget = append(q.feeder.toForget, e)
		return
	}
	e.state, e.message = gone, nil
	if q.buffer == nil {
		q.entries.remove(e.handle.Position)
	}
	q.setCost(e, 0)
}

// settled forgets an entry whose acknowledgement is stored.
func (q *queue) settled(e *entry) {
	e.state = gone
	q.unreported[e.fate]++
	q.leaveGroup(e)
	q.forget(e)
}
