package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

// connect subscribes all consumers before any producer exists, so that a topic
// owes each of them every message.
func (r *run) connect(ctx context.Context) error {
	for i := range r.Consumers {
		if err := r.addConsumer(ctx, i); err != nil {
			return fmt.Errorf("consumer %d: %w", i, err)
		}
	}
	for i := range r.Producers {
		if err := r.addProducer(ctx, i); err != nil {
			return fmt.Errorf("producer %d: %w", i, err)
		}
	}
	return nil
}

func (r *run) addConsumer(ctx context.Context, index int) error {
	conn, err := r.dial(ctx)
	if err != nil {
		return err
	}
	c := newConsumer(r, index, conn)
	if err := c.subscribe(ctx); err != nil {
		return err
	}
	r.consumers = append(r.consumers, c)
	r.readers.Go(func() { r.report("consumer", index, c.consume()) })
	return nil
}

func (r *run) addProducer(ctx context.Context, index int) error {
	conn, err := r.dial(ctx)
	if err != nil {
		return err
	}
	p := &producer{run: r, index: index, conn: conn, ledger: r.ledgers[index]}
	p.encoder = newEncoder(r.Options, index, conn, r.bodies)
	p.batch = int64(batchBytes/(len(p.encoder.head)+r.BodySize) + 1)
	if r.Rate > 0 {
		alarm, err := newAlarm(ctx)
		if err != nil {
			return err
		}
		p.pacer = &pacer{alarm: alarm, interval: r.sendInterval(), stagger: float64(index) / float64(r.Producers)}
	}
	r.producers = append(r.producers, p)
	if r.Receipts == 0 {
		r.startListening(p)
	}
	return nil
}

func (r *run) startListening(p *producer) {
	r.readers.Go(func() { r.report("producer", p.index, p.listen()) })
}

// dial opens a connection that is closed when the context ends.
func (r *run) dial(ctx context.Context) (*client.Conn, error) {
	waiting, cancel := r.patience(ctx, "CONNECT")
	defer cancel()
	conn, err := client.Dial(waiting, r.URL, r.Connect)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	return conn, nil
}

func (r *run) patience(ctx context.Context, command string) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, r.Timeout, fmt.Errorf("%w: no answer to %s in %v", ErrStalled, command, r.Timeout))
}

// readWithin reads a frame that is due, for a connection that watchForStall does not cover.
func (r *run) readWithin(conn *client.Conn, what string) (*frame.Frame, error) {
	_ = conn.SetReadDeadline(time.Now().Add(r.Timeout)) // on a closed socket, the read says so
	f, err := conn.Read()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = fmt.Errorf("%w for %v, waiting for %s", ErrStalled, r.Timeout, what)
	}
	return f, err
}

// disconnect returns when every connection has had its receipt, or has failed.
func (r *run) disconnect() {
	for _, p := range r.producers {
		if r.Receipts > 0 {
			r.startListening(p)
		}
		sayGoodbye(p.conn)
	}
	for _, c := range r.consumers {
		sayGoodbye(c.conn)
	}
	r.readers.Wait()
}
