//go:build integration

package nemesis

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
	"jmsgate/integration/nemesis/history"
)

// turnLength paces each client. A consumer holds its messages until its next turn, so faults meet some that are held.
const turnLength = 200 * time.Millisecond

// session is one connection, and records all that passes over it.
type session struct {
	*load
	conn   *client.Conn
	record *history.Client
	// asked are the frames whose receipts are to come, in order.
	asked []question
	// held are the deliveries that no request has taken.
	held []*history.Delivery
	// open are those whose acknowledgement has had no answer.
	open map[*history.Delivery]details
}

// details are what the history does not keep of a delivery.
type details struct {
	ackID string
	due   time.Time
}

// question has no request if the history has no use for its frame.
type question struct {
	receipt string
	request *history.Request
}

// run takes turns while stay says so, and then disconnects with whatever it holds.
func (s *session) run(r role, stay func() bool) error {
	for _, p := range r.from {
		s.record.Consumes = append(s.record.Consumes, &p.Place)
		s.write(frame.Subscribe, nil, slices.Concat(p.subscription,
			[]string{"id:" + p.Name, "destination:" + p.destination, "ack:client-individual", "prefetch-count:200", s.ask(nil)})...)
	}
	for stay() {
		r.turn(s)
		if err := s.listen(time.Now().Add(turnLength)); err != nil {
			return err
		}
	}
	s.record.Leaving = time.Now()
	s.write(frame.Disconnect, nil, s.ask(nil))
	return s.listen(time.Now())
}

func (s *session) write(command frame.Command, body []byte, lines ...string) {
	headers := make([]client.Header, len(lines))
	for i, line := range lines {
		headers[i].Name, headers[i].Value, _ = strings.Cut(line, ":")
	}
	s.conn.Write(command, body, headers...)
}

// ask records a request, and returns the header that asks for its receipt.
func (s *session) ask(r *history.Request) string {
	receipt := s.conn.NewReceipt().Value
	s.asked = append(s.asked, question{receipt, r})
	if r != nil {
		r.Invoked = time.Now()
		s.record.Invoke(r)
	}
	return "receipt:" + receipt
}

// request writes one send or one acknowledgement.
func (s *session) request(r *history.Request) { s.writeParts(r, s.ask(r)) }

// transact rolls one transaction in twenty back.
func (s *session) transact(r *history.Request) {
	const tx = "transaction:t"
	r.Transaction = true
	s.write(frame.Begin, nil, tx)
	s.writeParts(r, tx)
	if rand.IntN(20) > 0 {
		s.write(frame.Commit, nil, tx, s.ask(r))
		return
	}
	r.Outcome = history.Failed
	s.write(frame.Abort, nil, tx, "requeue:true", s.ask(r))
}

func (s *session) writeParts(r *history.Request, header string) {
	for _, d := range r.Acks {
		s.write(frame.Ack, nil, "id:"+s.open[d].ackID, header)
	}
	for _, send := range r.Sends {
		s.write(frame.Send, []byte(bodyOf(send.ID)), append(headersOf(send), header)...)
	}
}

func headersOf(send history.Send) []string {
	to := placeNamed(send.Place.Name)
	headers := []string{"destination:" + to.destination, "place:" + to.Name, fmt.Sprint("due:", send.Due.UnixMilli())}
	switch to {
	case grouped:
		return append(headers, "JMSXGroupID:"+send.Group)
	case delayed:
		return append(headers, fmt.Sprint("delivery-delay:", max(0, time.Until(send.Due).Milliseconds())+1))
	case resent:
		return append(headers, fmt.Sprint("dedupe-id:", send.ID))
	}
	return headers
}

func placeNamed(name string) *place {
	return places[slices.IndexFunc(places, func(p *place) bool { return p.Name == name })]
}

// bodyOf lets a body be checked by itself. A few are large.
func bodyOf(id int) string {
	repeats := 1 + id%30
	if id%4999 == 0 {
		repeats = 20_000
	}
	return strings.Repeat(strconv.Itoa(id)+" ", repeats)
}

func (s *session) take() (held []*history.Delivery) {
	held, s.held = s.held, nil
	return held
}

// listen reads until a time has come, and so have all receipts.
func (s *session) listen(until time.Time) error {
	_ = s.conn.Flush() // the read says more, if the gateway wrote an ERROR before it closed
	for len(s.asked) > 0 || time.Now().Before(until) {
		deadline := until
		if len(s.asked) > 0 {
			deadline = until.Add(2 * patience)
		}
		_ = s.conn.SetReadDeadline(deadline) // the read fails too
		f, err := s.conn.Read()
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded) && len(s.asked) == 0:
		case err != nil:
			s.abandon(err)
			return err
		case f.Command == frame.Message:
			s.receive(f)
		case len(s.asked) == 0 || string(f.Get("receipt-id")) != s.asked[0].receipt:
			s.t.Errorf("%s got a %v out of turn", s.record.Name, f.Command)
		default:
			s.confirm()
		}
	}
	return nil
}

func (s *session) receive(f *frame.Frame) {
	number, _, _ := strings.Cut(string(f.Body), " ")
	id, _ := strconv.Atoi(number) // any other body is damaged
	d := &history.Delivery{
		Message: history.Message{Place: &placeNamed(string(f.Get("subscription"))).Place, ID: id},
		At:      time.Now(), MessageID: string(f.Get("message-id")),
		Redelivered: string(f.Get("redelivered")) == "true", Damaged: string(f.Body) != bodyOf(id),
	}
	s.record.Receive(d)
	due, _ := strconv.ParseInt(string(f.Get("due")), 10, 64) // without it the delivery shows no progress
	s.held, s.open[d] = append(s.held, d), details{string(f.Get("ack")), time.UnixMilli(due)}
}

func (s *session) confirm() {
	r := s.asked[0].request
	if s.asked = s.asked[1:]; r == nil || r.Outcome == history.Failed {
		return
	}
	r.Answered, r.Outcome = time.Now(), history.Confirmed
	s.considerResend(r)
	for _, d := range r.Acks {
		s.progress.acknowledged(d.Place, s.open[d].due)
		delete(s.open, d)
	}
}

// abandon leaves the outcomes unknown, but for one that an ERROR says is not stored.
func (s *session) abandon(err error) {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		s.t.Errorf("%s at gateway %d got neither a receipt nor an ERROR", s.record.Name, s.record.Gateway)
	}
	refusal, refused := errors.AsType[*client.Error](err)
	refused = refused && strings.Contains(refusal.Message, ": not stored") && !strings.Contains(refusal.Message, " may ")
	for _, q := range s.asked {
		if q.request == nil {
			continue
		}
		if refused && q.receipt == refusal.ReceiptID {
			q.request.Answered, q.request.Outcome = time.Now(), history.Failed
		}
		s.considerResend(q.request)
	}
}
