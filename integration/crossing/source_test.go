//go:build integration && linux

package crossing

import (
	"context"
	"net"
	"strconv"
	"testing"
	"time"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

const (
	// batch is how many messages share a receipt or an acknowledgement.
	batch = 1000
	// batchesAhead is how many may be unconfirmed.
	batchesAhead = 8
)

func header(name, value string) client.Header { return client.Header{Name: name, Value: value} }

// stream is numbered messages over STOMP, to or from one destination.
type stream struct {
	t           testing.TB
	conn        *client.Conn
	destination string
	// transacted spares ActiveMQ a sync of its disk for each message.
	transacted bool
}

func openStream(t testing.TB, socket net.Conn, destination string) *stream {
	conn, err := client.Connect(t.Context(), socket, client.Options{})
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() }) // its server may have been killed
	return &stream{t: t, conn: conn, destination: destination}
}

// send returns once the messages from first up to end are confirmed.
func (s *stream) send(first, end int) {
	var unconfirmed []client.Header
	for ; first < end; first += batch {
		unconfirmed = append(unconfirmed, s.sendBatch(first, min(first+batch, end)))
		must(s.t, s.conn.Flush())
		if len(unconfirmed) == batchesAhead {
			s.await(unconfirmed[0])
			unconfirmed = unconfirmed[1:]
		}
	}
	s.await(unconfirmed[len(unconfirmed)-1])
}

func (s *stream) sendBatch(first, end int) (receipt client.Header) {
	receipt, transaction := s.conn.NewReceipt(), header("transaction", strconv.Itoa(first))
	headers := []client.Header{header("persistent", "true")}
	if s.transacted {
		headers = append(headers, transaction)
		s.conn.Write(frame.Begin, nil, transaction)
		defer s.conn.Write(frame.Commit, nil, transaction, receipt)
	}
	var body [bodySize]byte
	for number := first; number < end; number++ {
		if number == end-1 && !s.transacted {
			headers = append(headers, receipt)
		}
		fillBody(&body, number)
		s.conn.Send(s.destination, body[:], headers...)
	}
	return receipt
}

// drain returns once count messages are acknowledged, with the time that this took from the first one on.
func (s *stream) drain(count int) time.Duration {
	s.conn.Subscribe("all", s.destination, header("ack", "client"), header("prefetch-count", strconv.Itoa(batch*batchesAhead)))
	must(s.t, s.conn.Flush())
	var start time.Time
	receipt := s.conn.NewReceipt()
	for n := 1; n <= count; n++ {
		if n%batch == 1 {
			must(s.t, s.conn.SetReadDeadline(time.Now().Add(patience)))
		}
		message, err := s.conn.Read()
		must(s.t, err)
		switch {
		case n == 1:
			start = time.Now()
		case n == count:
			s.conn.Ack(message, receipt)
		case n%batch == 0:
			s.conn.Ack(message)
			must(s.t, s.conn.Flush())
		}
	}
	s.await(receipt)
	return time.Since(start)
}

func (s *stream) await(receipt client.Header) {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	must(s.t, s.conn.AwaitReceipt(ctx, receipt, nil))
}
