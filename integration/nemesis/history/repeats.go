package history

import (
	"slices"
	"time"
)

func (v *Verdict) checkRepeats(m Message, l *life) {
	duplicated := v.storedTooOften(l)
	for i, d := range l.deliveries[1:] {
		clashes := func(earlier *Delivery) bool { return v.clash(earlier, d) }
		switch {
		case !slices.ContainsFunc(l.deliveries[:i+1], clashes):
			v.Redeliveries++
		case v.excused(l, d):
			v.AllowedRepeats++
		default:
			duplicated = true
		}
	}
	v.note(Duplicated, m, duplicated)

	acks := 0
	for _, d := range l.deliveries {
		if v.tookEffect(d.ack) {
			acks++
		}
	}
	if acks > 1 && v.promises == Journalled && !duplicated {
		v.AllowedTwice++
		return
	}
	v.note(AcknowledgedTwice, m, acks > 1)
}

// storedTooOften goes by message ids, of which each stored send has its own.
func (v *Verdict) storedTooOften(l *life) bool {
	ids := map[string]bool{}
	for _, d := range l.deliveries {
		ids[d.MessageID] = true
	}
	if v.promises == Atomic {
		return len(ids) > 1
	}
	// A duplicate id is written after its message, so a send that was cut short may leave none.
	return len(ids) > min(len(l.sends), 1+l.sendsThatEnded(Unknown))
}

// clash says that one delivery is no redelivery of an earlier one.
func (v *Verdict) clash(earlier, later *Delivery) bool {
	if v.givenBack(earlier, later.At) {
		return false
	}
	// A client may read the last words of its connection after another client has had the message again.
	settled := earlier.ack != nil && earlier.ack.Outcome == Confirmed && earlier.ack.Answered.Before(later.At)
	return settled || earlier.client == later.client || !v.givenBack(later, earlier.At)
}

// givenBack says that a delivery may have gone back to its queue by some time.
func (v *Verdict) givenBack(d *Delivery, by time.Time) bool {
	switch {
	case v.tookEffect(d.ack):
		return false
	case d.client.Dropped != nil: // the gateway may have known it long before the client did
		return true
	case d.ack != nil:
		return d.ack.Invoked.Before(by)
	}
	return d.client.Leaving.Before(by)
}

// excused says that a fault explains a repeat.
func (v *Verdict) excused(l *life, repeat *Delivery) bool {
	faults := v.history.faultsBetween(l.sends[0].Invoked, repeat.At)
	if v.promises == Journalled {
		return len(faults) > 0
	}
	// A deposed owner may still deliver from its window.
	return slices.ContainsFunc(faults, func(f *Fault) bool { return f.Deposes })
}
