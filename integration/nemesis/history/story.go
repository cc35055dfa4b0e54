package history

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

const (
	// clock is the time of day, as in the gateways' logs.
	clock = "15:04:05.000"
	// surroundings is how far a story looks for faults, before and after the events of its message.
	surroundings = 10 * time.Second
)

func (m Message) String() string { return fmt.Sprint(m.Place.Name, "#", m.ID) }

func (o Outcome) String() string { return [...]string{"unknown", "confirmed", "failed"}[o] }

func (f *Fault) String() string {
	return fmt.Sprintf("%s FAULT %s %s, until %s", f.Began.Format(clock), f.Kind, f.Detail, f.Ended.Format(clock))
}

// String tells how the connection ended.
func (c *Client) String() string {
	if c.Dropped != nil {
		return c.line(c.Closed, "is dropped: %v", c.Dropped)
	}
	return c.line(c.Leaving, "disconnects")
}

func (c *Client) line(at time.Time, format string, args ...any) string {
	return fmt.Sprintf("%s %s at gateway %d %s", at.Format(clock), c.Name, c.Gateway, fmt.Sprintf(format, args...))
}

func (d *Delivery) String() string {
	return d.client.line(d.At, "gets %v (id %s, redelivered %t, damaged %t)", d.Message, d.MessageID, d.Redelivered, d.Damaged)
}

func (r *Request) String() string {
	var parts []string
	if r.Transaction {
		parts = append(parts, "in one transaction")
	}
	for _, d := range r.Acks {
		parts = append(parts, "acks "+d.Message.String())
	}
	for _, s := range r.Sends {
		parts = append(parts, "sends "+s.String())
	}
	outcome := r.Outcome.String()
	if !r.Answered.IsZero() {
		outcome += " at " + r.Answered.Format(clock)
	}
	return r.client.line(r.Invoked, "%s: %s", strings.Join(parts, ", "), outcome)
}

// Story tells all that happened to a message, to the clients that had it, and around them.
func (v *Verdict) Story(m Message) string {
	var lines []string
	var times []time.Time
	tell := func(at time.Time, event fmt.Stringer) {
		lines, times = append(lines, event.String()), append(times, at)
	}
	for _, s := range v.lives[m].sends {
		tell(s.Invoked, s.Request)
	}
	for _, d := range v.lives[m].deliveries {
		tell(d.At, d)
		if d.ack != nil {
			tell(d.ack.Invoked, d.ack)
		}
		if d.ack == nil || d.ack.Outcome == Unknown {
			tell(d.At, d.client)
		}
	}
	for _, f := range v.history.faultsBetween(slices.MinFunc(times, time.Time.Compare).Add(-surroundings), slices.MaxFunc(times, time.Time.Compare).Add(surroundings)) {
		tell(f.Began, f)
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// Write gives each event a line that begins with its time, client by client.
func (h *History) Write(to io.Writer) error {
	w := bufio.NewWriter(to)
	for _, f := range h.Faults {
		fmt.Fprintln(w, f)
	}
	for _, c := range h.Clients {
		fmt.Fprintf(w, "%s\n%v\n", c.line(c.Opened, "connects"), c)
		for _, r := range c.requests {
			fmt.Fprintln(w, r)
		}
		for _, d := range c.deliveries {
			fmt.Fprintln(w, d)
		}
	}
	return w.Flush()
}
