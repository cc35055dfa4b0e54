//go:build integration

package nemesis

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"jmsgate/integration/nemesis/history"
)

// workloadConfig keeps lost connections and rollbacks from making dead letters, or retries that wait.
const workloadConfig = `
declare: [{topic: /topic/news, subscription: readers}]
destinations:
  - {match: '/queue/>', max_deliveries: 1000000, redelivery_delay: 0}
  - {match: '/topic/>', max_deliveries: 1000000, redelivery_delay: 0}
`

// place is how clients reach a place of the history.
type place struct {
	history.Place
	destination string
	// subscription has the headers that its consumers add.
	subscription []string
}

func newPlace(name string, order history.Order, destination string, subscription ...string) *place {
	return &place{history.Place{Name: name, Order: order}, destination, subscription}
}

var (
	red       = newPlace("red", history.PerConsumer, "/queue/colours", "selector:place = 'red'")
	blue      = newPlace("blue", history.PerConsumer, "/queue/colours", "selector:place <> 'red'")
	grouped   = newPlace("grouped", history.Total, "/queue/grouped")
	exclusive = newPlace("exclusive", history.Total, "/queue/exclusive", "exclusive:true")
	delayed   = newPlace("delayed", history.Unordered, "/queue/delayed")
	resent    = newPlace("resent", history.Unordered, "/queue/resent")
	news      = newPlace("news", history.PerConsumer, "/topic/news", "subscription-name:readers", "durable:true", "shared:true")
	left      = newPlace("left", history.PerConsumer, "/queue/left")
	right     = newPlace("right", history.PerConsumer, "/queue/right")
	work      = newPlace("work", history.PerConsumer, "/queue/work")
	extra     = newPlace("extra", history.PerConsumer, "/queue/extra")
	done      = newPlace("done", history.PerConsumer, "/queue/done")

	places = []*place{red, blue, grouped, exclusive, delayed, resent, news, left, right, work, extra, done}
)

// delays make a message wait on a timer, on one rung of the scheduler, and on two.
var delays = []time.Duration{50 * time.Millisecond, 1200 * time.Millisecond, 2500 * time.Millisecond}

// role is what a client does. Each gateway has one client in each role.
type role struct {
	name string
	from []*place
	// turn writes the requests of one turn.
	turn func(*session)
}

var producers = []role{
	producer(red, blue), producer(grouped), producer(exclusive), producer(delayed), producer(news), producer(work, extra),
	{name: "resender", turn: sendAndResend},
	{name: "committer", turn: sendInTransactions},
}

var consumers = []role{
	consumer(red), consumer(blue), consumer(grouped), consumer(exclusive), consumer(delayed), consumer(resent),
	consumer(news), consumer(left), consumer(right), consumer(done),
	mover([]*place{work}, done), mover([]*place{work, extra}, done, right),
}

func producer(to ...*place) role {
	return role{name: to[0].Name + "-producer", turn: func(s *session) {
		for range s.quota(to...) {
			s.request(&history.Request{Sends: []history.Send{s.newSend(to[rand.IntN(len(to))])}})
		}
	}}
}

// quota is how many messages to send in a turn. It keeps a slow machine from building a backlog that it never clears.
func (l *load) quota(to ...*place) int {
	if slices.ContainsFunc(to, l.progress.lags) {
		return 1
	}
	return l.batch
}

func (l *load) newSend(to *place) history.Send {
	send := history.Send{Message: history.Message{Place: &to.Place, ID: int(l.lastID.Add(1))}, Due: time.Now()}
	switch to {
	case grouped:
		send.Group = fmt.Sprint("group-", rand.IntN(20))
	case delayed:
		send.Due = send.Due.Add(delays[rand.IntN(len(delays))])
	}
	return send
}

// sendAndResend sends again, through any gateway, each message that was not confirmed and some that were.
func sendAndResend(s *session) {
	for range s.quota(resent) {
		select {
		case send := <-s.resends:
			s.request(&history.Request{Sends: []history.Send{send}})
		default:
			s.request(&history.Request{Sends: []history.Send{s.newSend(resent)}})
		}
	}
}

func (l *load) considerResend(r *history.Request) {
	if len(r.Sends) > 0 && r.Sends[0].Place == &resent.Place && (r.Outcome != history.Confirmed || rand.IntN(10) == 0) {
		select {
		case l.resends <- r.Sends[0]:
		default: // the checker asks for no resend
		}
	}
}

func sendInTransactions(s *session) {
	for range max(1, s.quota(left, right, done)/4) {
		s.transact(&history.Request{Sends: []history.Send{s.newSend(left), s.newSend(right), s.newSend(left), s.newSend(done)}})
	}
}

func consumer(from *place) role {
	return role{name: from.Name + "-consumer", from: []*place{from}, turn: func(s *session) {
		for _, d := range s.take() {
			s.request(&history.Request{Acks: []*history.Delivery{d}})
		}
	}}
}

// mover acknowledges all that it holds, and sends a new message for each, in one transaction.
func mover(from []*place, to ...*place) role {
	return role{name: from[len(from)-1].Name + "-mover", from: from, turn: func(s *session) {
		r := &history.Request{Acks: s.take()}
		for i := range r.Acks {
			r.Sends = append(r.Sends, s.newSend(to[i%len(to)]))
		}
		if len(r.Acks) > 0 {
			s.transact(r)
		}
	}}
}
