package history

import (
	"slices"
	"time"
)

// lane is messages whose first deliveries must come in the order of their sends.
type lane struct {
	place            *Place
	group            string
	sender, consumer *Client
}

// checkOrder takes the messages oldest first, and notes those that a younger one overtook.
func (v *Verdict) checkOrder(messages []Message) {
	earliest := map[lane]time.Time{}
	for _, m := range slices.Backward(messages) {
		l := v.lives[m]
		if m.Place.Order == Unordered || len(l.sends) == 0 || len(l.deliveries) == 0 {
			continue
		}
		send, first := l.sends[0], l.deliveries[0]
		key := lane{place: m.Place, group: send.Group, sender: send.client}
		if m.Place.Order == PerConsumer {
			key.consumer = first.client
		}
		if younger, found := earliest[key]; found && younger.Before(first.At) {
			v.note(Reordered, m, !v.mayHaveReturned(send, first) && !v.mayHaveStrayed(send, first))
		} else {
			earliest[key] = first.At
		}
	}
	slices.Reverse(v.Broken[Reordered])
}

// mayHaveReturned allows for a message that was dealt to a competitor, which ended before it got it.
func (v *Verdict) mayHaveReturned(send attempt, d *Delivery) bool {
	if d.Redelivered || d.Place.Order == Total {
		return d.Redelivered
	}
	return len(v.history.faultsBetween(send.Invoked, d.At)) > 0 || slices.ContainsFunc(v.history.Clients, func(c *Client) bool {
		left := c.Closed.Before(d.At) || !c.Leaving.IsZero() && c.Leaving.Before(d.At)
		return left && c.Closed.After(send.Invoked) && slices.Contains(c.Consumes, d.Place)
	})
}

// mayHaveStrayed allows for a quorum queue that deals messages to the old consumer of a node that is back.
func (v *Verdict) mayHaveStrayed(send attempt, d *Delivery) bool {
	return v.promises != Atomic && slices.ContainsFunc(v.history.faultsBetween(send.Invoked, d.At), func(f *Fault) bool { return f.OfBroker })
}
