package rig

import (
	"slices"
	"testing/synctest"
)

// Subscription is a consumer of a Client.
type Subscription struct {
	*Client
	ID          string
	destination string
}

// Subscribe has auto acknowledgement, unless the headers say otherwise.
func (c *Client) Subscribe(destination string, headers ...string) *Subscription {
	c.t.Helper()
	return c.SubscribeAs("s"+c.newID(), destination, headers...)
}

// SubscribeAs is Subscribe with a chosen id.
func (c *Client) SubscribeAs(id, destination string, headers ...string) *Subscription {
	c.t.Helper()
	s := &Subscription{Client: c, ID: id, destination: destination}
	c.Do("SUBSCRIBE", append([]string{"id:" + s.ID, "destination:" + destination}, headers...)...)
	return s
}

// Subscribe opens a connection for one subscription.
func (g *Gateway) Subscribe(destination string, headers ...string) *Subscription {
	g.t.Helper()
	return g.Connect().Subscribe(destination, headers...)
}

// Unsubscribe leaves the connection open.
func (s *Subscription) Unsubscribe(headers ...string) {
	s.t.Helper()
	s.Do("UNSUBSCRIBE", append([]string{"id:" + s.ID}, headers...)...)
}

// Next waits for a message.
func (s *Subscription) Next() *Frame {
	for len(s.inboxes[s.ID]) == 0 {
		f, err := s.read()
		if err != nil || f.Command == "ERROR" {
			s.t.Helper()
			s.t.Fatalf("want a message from %s, got %v, %v", s.destination, f, err)
		}
		s.file(f)
	}
	next := s.inboxes[s.ID][0]
	s.inboxes[s.ID][0], s.inboxes[s.ID] = nil, s.inboxes[s.ID][1:]
	return next
}

// Expect checks the labels of the next messages.
func (s *Subscription) Expect(labels ...string) []*Frame {
	s.t.Helper()
	messages := make([]*Frame, len(labels))
	for i, want := range labels {
		if messages[i] = s.Next(); messages[i].Label() != want {
			s.t.Fatalf("message %d of %d from %s: got %.80q, want %.80q", i+1, len(labels), s.destination, messages[i].Label(), want)
		}
	}
	return messages
}

// Take is Expect for one message.
func (s *Subscription) Take(label string) *Frame {
	s.t.Helper()
	return s.Expect(label)[0]
}

// Marker is the body of a message that follows all others, and so shows what is absent.
const Marker = "marker"

// Mark sends a marker. Its priority lets it overtake nothing.
func (c *Client) Mark(destination string, headers ...string) {
	c.t.Helper()
	c.Send(destination, Marker, append([]string{"priority:0"}, headers...)...)
}

// UntilMarker returns the messages that come before the next marker.
func (s *Subscription) UntilMarker() (messages []*Frame) {
	s.t.Helper()
	for m := s.Next(); m.Body != Marker; m = s.Next() {
		messages = append(messages, m)
	}
	return messages
}

// ExpectOnly is Expect, and shows by a marker that nothing more waits. The marker
// must be able to reach this consumer and no other.
func (s *Subscription) ExpectOnly(labels ...string) []*Frame {
	s.t.Helper()
	s.Mark(s.destination)
	return s.Expect(append(slices.Clone(labels), Marker)...)[:len(labels)]
}

// ExpectQueue empties a queue that has no consumer, and checks all that it held.
func (g *Gateway) ExpectQueue(queue string, labels ...string) []*Frame {
	g.t.Helper()
	s := g.Subscribe(queue)
	messages := s.ExpectOnly(labels...)
	s.Disconnect()
	return messages
}

// Browse returns all that a browser shows, and closes it.
func (c *Client) Browse(queue string, headers ...string) []*Frame {
	c.t.Helper()
	s := c.Subscribe(queue, append([]string{"browser:true"}, headers...)...)
	messages := s.UntilBrowserEnd()
	s.Unsubscribe()
	return messages
}

// UntilBrowserEnd returns the messages that a browser has yet to show.
func (s *Subscription) UntilBrowserEnd() (messages []*Frame) {
	s.t.Helper()
	for m := s.Next(); m.Headers["browser"] != "end"; m = s.Next() {
		messages = append(messages, m)
	}
	return messages
}

// Unread takes the messages that the client has read and no one has asked for.
func (s *Subscription) Unread() []*Frame {
	messages := s.inboxes[s.ID]
	delete(s.inboxes, s.ID)
	return messages
}

// Arrived takes all the messages that come without the clock moving. It works only in a bubble.
func (s *Subscription) Arrived() []*Frame {
	s.t.Helper()
	s.Flush()
	for {
		f, err := s.reader.Next()
		if f != nil {
			s.file(s.adopt(f))
			continue
		}
		if err == nil {
			if synctest.Wait(); !s.socket.(*pipeEnd).readable() {
				return s.Unread()
			}
			err = s.fill()
		}
		if err != nil {
			s.t.Fatalf("reading from the gateway: %v", err)
		}
	}
}

// Labels returns the label of each message.
func Labels(messages []*Frame) []string {
	labels := make([]string, len(messages))
	for i, m := range messages {
		labels[i] = m.Label()
	}
	return labels
}

// ExpectInAnyOrder checks the labels of messages that have no order among them.
func ExpectInAnyOrder(t TB, messages []*Frame, want ...string) {
	t.Helper()
	if got := Labels(messages); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("got %q, want each of %q once", got, want)
	}
}
