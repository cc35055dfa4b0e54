package bench

import "time"

const (
	// shortestSleep turns a high rate into small batches rather than a busy loop.
	shortestSleep = 50 * time.Microsecond
	// ownLateness is how late a send may be before the delay counts as latency.
	ownLateness = time.Millisecond
)

// pacer holds one producer to a fixed timetable.
type pacer struct {
	alarm    *alarm
	interval float64 // nanoseconds between messages
	stagger  float64 // the part of an interval by which this producer follows the first
	start    time.Duration
	first    int64
}

func (p *pacer) restart(start time.Duration, firstSequence int64) {
	p.start, p.first = start, firstSequence
}

func (p *pacer) dueAt(sequence int64) time.Duration {
	return p.start + time.Duration((float64(sequence-p.first)+p.stagger)*p.interval)
}

// chargedFrom is the time from which a message's latency counts. A server that
// holds the producer up must not gain by the messages that it kept from being
// sent, yet the jitter of our own waking is not its fault.
func (p *pacer) chargedFrom(sequence int64, now time.Duration) time.Duration {
	return min(now, p.dueAt(sequence)+ownLateness)
}

func (p *pacer) sleepUntil(due time.Duration, clock func() time.Duration) (now time.Duration, err error) {
	for now = clock(); now < due && err == nil; now = clock() {
		err = p.alarm.sleep(max(due-now, shortestSleep))
	}
	return now, err
}
