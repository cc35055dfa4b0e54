package bench

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

const batchBytes = 128 << 10

// producer sends on one connection. It reads its own receipts between writes,
// which saves a switch of goroutines for each.
type producer struct {
	run    *run
	index  int
	conn   *client.Conn // nil over AMQP, where write waits for the confirmations
	encode func(dst []byte, s stamp) []byte
	write  func(messages []byte) error
	ledger *ledger
	pacer  *pacer // nil without a fixed rate
	batch  int64  // messages in one write at most
	buffer []byte

	sent      atomic.Int64 // messages
	confirmed atomic.Int64 // receipts
}

// phase is one producer's share of a stretch of sending.
type phase struct {
	start, end time.Duration // on the run's clock
	count      int64
}

// produce sends until the phase is over, and then waits until all it sent has
// been confirmed and delivered.
func (p *producer) produce(ctx context.Context, ph phase) error {
	if p.pacer != nil {
		p.pacer.restart(ph.start, p.sent.Load())
	}
	for left := ph.count; left > 0; {
		credit, err := p.awaitCredit(ctx)
		if err != nil {
			return err
		}
		now := p.run.now()
		if p.pacer != nil {
			if now, credit, err = p.awaitTurn(ph, credit); err != nil {
				return err
			}
		}
		if now >= ph.end {
			if left = p.leftInTransaction(); left == 0 {
				break
			}
		}
		if err := p.send(min(credit, left), now); err != nil {
			return err
		}
		left -= min(credit, left)
	}
	return p.drain(ctx)
}

// leftInTransaction is how many messages the open transaction lacks, if there is one.
func (p *producer) leftInTransaction() int64 {
	size := int64(p.run.perReceipt())
	return (size - p.sent.Load()%size) % size
}

// awaitCredit returns how many messages the window and the receipts allow.
func (p *producer) awaitCredit(ctx context.Context) (int64, error) {
	sent, window := p.sent.Load(), p.run.producerWindow
	for {
		credit := min(p.batch, window-(sent-p.ledger.delivered()))
		if p.run.Receipts > 0 {
			credit = min(credit, (p.confirmed.Load()+int64(p.run.Receipts))*int64(p.run.perReceipt())-sent)
		}
		var err error
		switch {
		case credit > 0:
			return credit, nil
		case p.unconfirmed() > 0:
			err = p.readReceipts()
		default: // wait for room for a good batch, not for one message
			err = p.ledger.await(ctx, sent-window+min(p.batch, (window+1)/2))
		}
		if err != nil {
			return 0, err
		}
	}
}

// awaitTurn sleeps until a message is due or the phase is over, and cuts the
// credit to the messages that are due.
func (p *producer) awaitTurn(ph phase, credit int64) (now time.Duration, due int64, err error) {
	sent := p.sent.Load()
	now, err = p.pacer.sleepUntil(min(p.pacer.dueAt(sent), ph.end), p.run.now)
	for due = 1; due < credit && p.pacer.dueAt(sent+due) <= now; {
		due++
	}
	return now, due, err
}

func (p *producer) send(count int64, now time.Duration) error {
	end := p.sent.Add(count)
	p.buffer = p.buffer[:0]
	for sequence := end - count; sequence < end; sequence++ {
		s := stamp{producer: p.index, sequence: sequence, sentAt: now}
		if p.pacer != nil {
			s.sentAt = p.pacer.chargedFrom(sequence, now)
		}
		p.buffer = p.encode(p.buffer, s)
	}
	return p.write(p.buffer)
}

// awaitReason follows a failed write: the reading side fails too, and has the
// server's ERROR if there was one.
func (p *producer) awaitReason(ctx context.Context) error {
	for p.run.Receipts > 0 {
		if err := p.readReceipts(); err != nil {
			return err
		}
	}
	<-ctx.Done()
	return context.Cause(ctx)
}

func (p *producer) drain(ctx context.Context) error {
	for p.unconfirmed() > 0 {
		if err := p.readReceipts(); err != nil {
			return err
		}
	}
	return p.ledger.await(ctx, p.sent.Load())
}

// unconfirmed counts the receipts that the server owes.
func (p *producer) unconfirmed() int64 {
	if p.run.Receipts == 0 {
		return 0
	}
	return p.sent.Load()/int64(p.run.perReceipt()) - p.confirmed.Load()
}

var errExtraReceipt = errors.New("the server sent more receipts than were asked for")

// readReceipts waits for one read's worth. It counts them without matching their
// ids, since RabbitMQ's may overtake each other.
func (p *producer) readReceipts() error {
	var count int64
	f, err := p.conn.Read()
	for ; f != nil; f, err = p.conn.Next() {
		if f.Command != frame.Receipt {
			return unexpected(f)
		}
		count++
	}
	if p.confirmed.Add(count); p.unconfirmed() < 0 {
		return errExtraReceipt
	}
	return err
}

// listen reads a connection on which nothing is due but an ERROR, or the receipt
// for its DISCONNECT.
func (p *producer) listen() error {
	f, err := p.conn.Read()
	if err != nil {
		return err
	}
	return unexpectedUnlessGoodbye(f)
}
