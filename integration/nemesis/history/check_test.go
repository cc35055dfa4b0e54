package history

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	queue     = &Place{"queue", PerConsumer}
	exclusive = &Place{"exclusive", Total}
	unordered = &Place{"unordered", Unordered}

	m1, m2, m3 = Message{queue, 1}, Message{queue, 2}, Message{queue, 3}
	x1, x2     = Message{exclusive, 1}, Message{exclusive, 2}
)

// script writes a history, in which each step takes a second. p produces, and a and b consume.
type script struct {
	History
	now     time.Time
	p, a, b *Client
}

func play(steps func(*script)) *History {
	all := []*Place{queue, exclusive}
	s := &script{now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), p: &Client{Name: "p"}, a: &Client{Name: "a", Gateway: 1, Consumes: all}, b: &Client{Name: "b", Gateway: 2, Consumes: all}}
	s.Clients = []*Client{s.p, s.a, s.b}
	steps(s)
	for _, c := range s.Clients {
		if c.Closed.IsZero() {
			s.leave(c)
		}
	}
	return &s.History
}

func (s *script) tick() time.Time {
	s.now = s.now.Add(time.Second)
	return s.now
}

func (s *script) request(c *Client, outcome Outcome, acks []*Delivery, sends ...Message) *Request {
	r := &Request{Acks: acks, Invoked: s.tick(), Outcome: outcome, Transaction: len(acks)+len(sends) > 1}
	for _, m := range sends {
		r.Sends = append(r.Sends, Send{Message: m, Due: r.Invoked})
	}
	if c.Invoke(r); outcome == Confirmed {
		r.Answered = s.tick()
	}
	return r
}

// send is a transaction if it has several messages.
func (s *script) send(outcome Outcome, messages ...Message) *Request {
	return s.request(s.p, outcome, nil, messages...)
}

func (s *script) sendEach(messages ...Message) {
	for _, m := range messages {
		s.send(Confirmed, m)
	}
}

func (s *script) get(c *Client, m Message) *Delivery {
	d := &Delivery{Message: m, At: s.tick(), MessageID: m.String()}
	c.Receive(d)
	return d
}

// ack is a transaction if it also sends.
func (s *script) ack(outcome Outcome, d *Delivery, sends ...Message) *Delivery {
	s.request(d.client, outcome, []*Delivery{d}, sends...)
	return d
}

func (s *script) consume(c *Client, m Message) *Delivery { return s.ack(Confirmed, s.get(c, m)) }

func (s *script) leave(c *Client) { c.Leaving, c.Closed = s.tick(), s.tick() }

func (s *script) drop(c *Client) { c.Closed, c.Dropped = s.tick(), errors.New("reset") }

func (s *script) fault(deposes bool, gateways ...int) {
	s.Faults = append(s.Faults, &Fault{Kind: "some", Detail: "harm", Deposes: deposes, Gateways: gateways, Began: s.tick(), Ended: s.tick()})
}

type broken = map[Kind][]Message

// both is for a history that each backend's promises judge alike.
func both(want broken) [2]broken { return [2]broken{want, want} }

var cases = map[string]struct {
	// want is by Promises.
	want  [2]broken
	steps func(*script)
}{
	"a message is sent and consumed": {both(nil), func(s *script) {
		s.sendEach(m1)
		s.consume(s.a, m1)
	}},
	"an unconfirmed send may come or not": {both(nil), func(s *script) {
		s.send(Unknown, m1)
		s.send(Unknown, m2)
		s.consume(s.a, m1)
	}},
	"an unconfirmed acknowledgement may hold or not": {both(nil), func(s *script) {
		s.sendEach(m1, m2)
		s.ack(Unknown, s.get(s.a, m1))
		s.ack(Unknown, s.get(s.a, m2))
		s.drop(s.a)
		s.consume(s.b, m2)
	}},
	"a confirmed send never comes": {both(broken{Lost: {m1}}), func(s *script) { s.sendEach(m1) }},
	"a delivery without an acknowledgement never comes again": {both(broken{Lost: {m1}}), func(s *script) {
		s.send(Unknown, m1)
		s.get(s.a, m1)
		s.drop(s.a)
	}},
	"a message that nobody sent": {both(broken{Unexpected: {m1}}), func(s *script) { s.consume(s.a, m1) }},
	"a refused send comes": {both(broken{Unexpected: {m1}}), func(s *script) {
		s.send(Failed, m1)
		s.consume(s.a, m1)
	}},
	"a body is damaged": {both(broken{Unexpected: {m1}}), func(s *script) {
		s.sendEach(m1)
		s.consume(s.a, m1).Damaged = true
	}},
	"a message comes to the wrong place": {both(broken{Lost: {m1}, Unexpected: {x1}}), func(s *script) {
		s.sendEach(m1)
		s.consume(s.a, x1)
	}},
	"a message comes before it is due": {both(broken{Early: {m1}}), func(s *script) {
		s.send(Confirmed, m1).Sends[0].Due = s.now.Add(time.Minute)
		s.consume(s.a, m1)
	}},

	"a message comes again after a rollback, and after a DISCONNECT": {both(nil), func(s *script) {
		s.sendEach(m1)
		s.ack(Failed, s.get(s.a, m1), m2)
		s.get(s.a, m1)
		s.leave(s.a)
		s.consume(s.b, m1)
	}},
	"a dead gateway's delivery is read late": {both(nil), func(s *script) {
		s.sendEach(m1)
		again := s.get(s.b, m1)
		s.get(s.a, m1)
		s.drop(s.a)
		s.ack(Confirmed, again)
	}},
	"a delivery that crossed a DISCONNECT is read late": {both(nil), func(s *script) {
		s.sendEach(m1)
		s.leave(s.a)
		again := s.get(s.b, m1)
		s.get(s.a, m1)
		s.ack(Confirmed, again)
	}},
	"two clients hold one message": {both(broken{Duplicated: {m1}}), func(s *script) {
		s.sendEach(m1)
		s.get(s.a, m1)
		s.consume(s.b, m1)
	}},
	"two confirmed acknowledgements with no fault": {both(broken{Duplicated: {m1}, AcknowledgedTwice: {m1}}), func(s *script) {
		s.sendEach(m1)
		s.consume(s.a, m1)
		s.consume(s.b, m1)
	}},
	"two confirmed acknowledgements around a pause": {[2]broken{Atomic: {AcknowledgedTwice: {m1}}}, func(s *script) {
		s.sendEach(m1)
		s.consume(s.a, m1)
		s.fault(true)
		s.consume(s.b, m1)
	}},
	"a deposed owner delivers from its window": {both(nil), func(s *script) {
		s.sendEach(m1)
		s.fault(true)
		s.consume(s.a, m1)
		s.ack(Unknown, s.get(s.b, m1))
		s.drop(s.b)
	}},
	"a kill undoes a confirmed acknowledgement": {[2]broken{Atomic: {Duplicated: {m1}}}, func(s *script) {
		s.sendEach(m1)
		s.consume(s.a, m1)
		s.fault(false)
		s.ack(Unknown, s.get(s.b, m1))
		s.drop(s.b)
	}},
	"a resend after a fault is stored too": {[2]broken{Atomic: {Duplicated: {m1}, AcknowledgedTwice: {m1}}}, func(s *script) {
		s.send(Unknown, m1)
		s.fault(true)
		s.sendEach(m1)
		s.consume(s.a, m1)
		s.consume(s.a, m1).MessageID = "another"
	}},
	"a resend of a confirmed send is stored too": {both(broken{Duplicated: {m1}, AcknowledgedTwice: {m1}}), func(s *script) {
		s.sendEach(m1)
		s.fault(true)
		s.sendEach(m1)
		s.consume(s.a, m1)
		s.consume(s.a, m1).MessageID = "another"
	}},

	"one consumer gets a sender's messages out of order": {both(broken{Reordered: {m1, m2}}), func(s *script) {
		s.sendEach(m1, m2, m3)
		s.consume(s.a, m3)
		s.consume(s.a, m1)
		s.consume(s.a, m2)
	}},
	"competing consumers overtake each other": {both(nil), func(s *script) {
		s.sendEach(m1, m2)
		s.consume(s.a, m2)
		s.consume(s.b, m1)
	}},
	"exclusive consumers overtake each other, even after a fault": {both(broken{Reordered: {x1}}), func(s *script) {
		s.sendEach(x1, x2)
		s.consume(s.a, x2)
		s.fault(true)
		s.consume(s.b, x1)
	}},
	"only RabbitMQ may reorder while a node comes back": {[2]broken{Atomic: {Reordered: {x1}}}, func(s *script) {
		s.sendEach(x1, x2)
		s.consume(s.a, x2)
		s.fault(false)
		s.Faults[0].OfBroker = true
		s.consume(s.a, x1)
	}},
	"groups overtake each other": {both(nil), func(s *script) {
		s.send(Confirmed, x1).Sends[0].Group = "g"
		s.sendEach(x2)
		s.consume(s.a, x2)
		s.consume(s.a, x1)
	}},
	"a message returns from a competitor that never got it": {both(nil), func(s *script) {
		s.sendEach(m1, m2)
		s.consume(s.a, m2)
		s.drop(s.b)
		s.consume(s.a, m1)
	}},
	"a redelivered message, and one in a place with no order, come late": {both(nil), func(s *script) {
		s.sendEach(x1, x2, Message{unordered, 3}, Message{unordered, 4})
		s.consume(s.a, x2)
		s.consume(s.a, x1).Redelivered = true
		s.consume(s.a, Message{unordered, 4})
		s.consume(s.a, Message{unordered, 3})
	}},

	"unconfirmed transactions happen whole or not at all": {both(nil), func(s *script) {
		s.sendEach(m1)
		s.ack(Unknown, s.get(s.a, m1), m2)
		s.drop(s.a)
		s.ack(Unknown, s.get(s.b, m1), m3)
		s.consume(s.b, m3)
	}},
	"a transaction makes only one of its sends": {both(broken{Split: {m2}}), func(s *script) {
		s.send(Unknown, m1, m2)
		s.consume(s.a, m1)
	}},
	"a transaction makes only its acknowledgement": {both(broken{Split: {m1}, Lost: {m1}}), func(s *script) {
		s.sendEach(m1)
		s.ack(Unknown, s.get(s.a, m1), m2)
		s.drop(s.a)
	}},
	"a transaction makes only its send": {[2]broken{Atomic: {Duplicated: {m1}, AcknowledgedTwice: {m1}}}, func(s *script) {
		s.sendEach(m1)
		s.ack(Unknown, s.get(s.a, m1), m2)
		s.fault(false)
		s.drop(s.a)
		s.consume(s.b, m2)
		s.consume(s.b, m1)
	}},
	"a rolled back transaction makes its sends": {both(broken{Unexpected: {m1, m2}}), func(s *script) {
		s.send(Failed, m1, m2)
		s.consume(s.a, m1)
		s.consume(s.a, m2)
	}},
}

func TestEachCount(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			for promises, want := range c.want {
				if got := Check(play(c.steps), Promises(promises)).Broken; !maps.EqualFunc(got, want, slices.Equal) {
					t.Errorf("under promises %d: found %v, want %v", promises, got, want)
				}
			}
		})
	}
}

func TestAllowedRepeatsAreCountedApartFromRedeliveries(t *testing.T) {
	v := Check(play(func(s *script) {
		s.sendEach(m1)
		s.ack(Failed, s.get(s.a, m1), m2)
		s.consume(s.a, m1)
		s.fault(false)
		s.consume(s.b, m1)
	}), Journalled)
	if len(v.Broken) > 0 || v.Messages != 1 || v.Redeliveries != 1 || v.AllowedRepeats != 1 || v.AllowedTwice != 1 {
		t.Errorf("found %+v", v)
	}
}

func TestABystanderIsDroppedThoughNoFaultTouchedItsGateway(t *testing.T) {
	h := play(func(s *script) {
		s.fault(false, s.a.Gateway, s.p.Gateway)
		s.drop(s.a)
		s.b.Closed, s.b.Dropped = s.a.Closed, s.a.Dropped
		s.now = s.now.Add(time.Minute)
		s.drop(s.p)
	})
	if got := h.Bystanders(); len(got) != 2 || got[0].Name != "p" || got[1].Name != "b" {
		t.Errorf("the bystanders are %v, want p and b", got)
	}
}

func TestAStoryTellsAllThatHappenedToAMessage(t *testing.T) {
	h := play(func(s *script) {
		s.sendEach(m1)
		s.ack(Unknown, s.get(s.a, m1), m2)
		s.fault(false)
		s.drop(s.a)
	})
	const want = `00:00:01.000 p at gateway 0 sends queue#1: confirmed at 00:00:02.000
00:00:03.000 a at gateway 1 gets queue#1 (id queue#1, redelivered false, damaged false)
00:00:04.000 a at gateway 1 in one transaction, acks queue#1, sends queue#2: unknown
00:00:05.000 FAULT some harm, until 00:00:06.000
00:00:07.000 a at gateway 1 is dropped: reset`
	if got := Check(h, Atomic).Story(m1); got != want {
		t.Errorf("the story is\n%s\nwant\n%s", got, want)
	}
	var saved strings.Builder
	if err := h.Write(&saved); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(want) {
		if !strings.Contains(saved.String(), line) {
			t.Errorf("the saved history lacks %q", line)
		}
	}
}
