package faults

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
	"jmsgate/integration/internal/rig"
)

const (
	// longestDelay makes some messages move more than once before they are due.
	longestDelay = 1100 * time.Millisecond
	// burst is how many receipts a client has outstanding at most.
	burst = 16
)

// load is the clients of a crash test. Unlike the rig's, they expect to lose their connection.
type load struct {
	gateway *rig.Gateway
	ledger  *ledger
}

// A worker runs until its connection ends.
type worker func(*client.Conn) error

func (l load) thoseWhoSend() []worker {
	return []worker{l.sender(plain), l.sender(delayed), l.sender(consumed, hoarded), l.sender(work), l.consumer(work, left, right)}
}

func (l load) thoseWhoOnlyConsume() []worker {
	return []worker{l.consumer(plain), l.consumer(delayed), l.consumer(consumed)}
}

var senders atomic.Int64

// address returns a place's destination, and the headers that subscribe to it.
func (l load) address(p place) (destination string, headers []string) {
	if p == consumed || p == hoarded {
		return l.gateway.Topic("news"), []string{"subscription-name:" + string(p), "durable:true", "shared:true"}
	}
	return l.gateway.Queue(string(p)), nil
}

func run(ctx context.Context, socket net.Conn, work worker) error {
	conn, err := client.Connect(ctx, socket, client.Options{})
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	return work(conn)
}

func headers(texts ...string) (all []client.Header) {
	for _, text := range texts {
		name, value, _ := strings.Cut(text, ":")
		all = append(all, client.Header{Name: name, Value: value})
	}
	return all
}

func receiptFor(id int) string { return "receipt:" + strconv.Itoa(id) }

func confirmedBy(f *frame.Frame) (int, error) {
	if f.Command != frame.Receipt {
		return 0, errors.New("an unexpected " + f.Command.String())
	}
	return strconv.Atoi(string(f.Get("receipt-id")))
}

// sender sends to the one destination that feeds those places.
func (l load) sender(to ...place) worker {
	destination, _ := l.address(to[0])
	return func(conn *client.Conn) error {
		for sender, sent := int(senders.Add(1)), 0; ; sent++ {
			// A dead gateway's claims take seconds to lapse, which at full speed is millions of messages.
			if l.ledger.awaitsSomeone() {
				<-time.After(time.Millisecond)
			}
			var delay time.Duration
			if to[0] == delayed {
				delay = []time.Duration{time.Millisecond, 20 * time.Millisecond, longestDelay}[sent%3]
			}
			id := l.ledger.trySend(sender, delay, to...)
			conn.Send(destination, []byte(bodyOf(id)), headers(receiptFor(id), fmt.Sprint("delivery-delay:", delay.Milliseconds()))...)
			if sent < burst {
				continue
			}
			f, err := nextFrame(conn)
			if err == nil {
				id, err = confirmedBy(f)
			}
			if err != nil {
				return err
			}
			l.ledger.confirm(id, "", to...)
		}
	}
}

// consumer acknowledges each message or, in one transaction with that, forwards it.
func (l load) consumer(from place, forwardTo ...place) worker {
	destination, subscription := l.address(from)
	return func(conn *client.Conn) error {
		conn.Subscribe("s", destination, headers(append(subscription, individual, fmt.Sprint("prefetch-count:", burst))...)...)
		for reading := newReading(from); ; {
			f, err := nextFrame(conn)
			if err != nil {
				return err
			}
			if f.Command != frame.Message {
				id, err := confirmedBy(f)
				if err != nil {
					return err
				}
				l.ledger.confirm(id, from, forwardTo...)
			} else if k, ok := l.ledger.receive(reading, deliveryOf(f)); ok {
				l.ledger.tryAck(k, forwardTo...)
				l.answer(conn, f, k.id, forwardTo)
			}
		}
	}
}

func deliveryOf(f *frame.Frame) delivery {
	return delivery{string(f.Body), string(f.Get("message-id")), string(f.Get("redelivered")) == "true"}
}

func (l load) answer(conn *client.Conn, message *frame.Frame, id int, forwardTo []place) {
	const tx = "transaction:x"
	if len(forwardTo) == 0 {
		conn.Ack(message, headers(receiptFor(id))...)
		return
	}
	conn.Write(frame.Begin, nil, headers(tx)...)
	conn.Ack(message, headers(tx)...)
	for _, p := range forwardTo {
		destination, _ := l.address(p)
		conn.Send(destination, message.Body, headers(tx)...)
	}
	conn.Write(frame.Commit, nil, headers(tx, receiptFor(id))...)
}

// nextFrame writes what is queued only when it would otherwise wait.
func nextFrame(conn *client.Conn) (*frame.Frame, error) {
	if f, err := conn.Next(); f != nil || err != nil {
		return f, err
	}
	if err := conn.Flush(); err != nil {
		return nil, err
	}
	return conn.Read()
}
