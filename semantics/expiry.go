package semantics

const (
	firstSweepDelay = 2000
	// A sweep reads the whole queue, so the next waits sweepRest times as long as
	// it took, and at least minSweepGap milliseconds.
	sweepRest   = 20
	minSweepGap = 1000
	// maxUnwrittenExpiries keeps a sweep from outrunning the backend.
	maxUnwrittenExpiries = 16_384
)

// expiry destroys the expired messages of a queue (§7.8). Lanes drop those that
// they meet; a sweep finds those that no consumer comes for.
type expiry struct {
	// earliest is when a waiting message may next expire; 0 is never.
	earliest  int64
	notBefore int64
	sweep     *lane
	startedAt int64
	unwritten int
	unlogged  int
}

func (x *expiry) backedUp() bool { return x.unwritten >= maxUnwrittenExpiries }

// Expired counts the messages that have expired since the broker started.
func (b *Broker) Expired() int64 { return b.expired.Load() }

func (q *queue) expire(e *entry) {
	if e.state == resting {
		q.resting.count--
	}
	q.remove(e)
	if q.buffer == nil {
		q.changes.expired++
		q.expiry.unwritten++
	}
	q.expiry.unlogged++
	q.broker.expired.Add(1)
}

func (q *queue) expectExpiry(at int64) {
	x := &q.expiry
	if at != 0 && q.buffer == nil && (x.earliest == 0 || at < x.earliest) {
		x.earliest = at
		q.wakeAt(max(at, x.notBefore))
	}
}

func (q *queue) startSweep(now int64) {
	x := &q.expiry
	if x.earliest == 0 || x.sweep != nil {
		return
	}
	if at := max(x.earliest, x.notBefore); at > now {
		q.wakeAt(at)
		return
	}
	x.sweep, x.earliest, x.startedAt = &lane{unread: true}, 0, now
}

func (q *queue) finishSweep(now int64) {
	x := &q.expiry
	x.sweep, x.notBefore = nil, now+max(minSweepGap, sweepRest*(now-x.startedAt))
	q.logExpired()
	q.startSweep(now)
}

func (q *queue) logExpired() {
	if q.expiry.unlogged > 0 {
		q.broker.log.Info("dropped expired messages", "destination", q.name.String(), "count", q.expiry.unlogged)
		q.expiry.unlogged = 0
	}
}
