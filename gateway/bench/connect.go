package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

// connect subscribes all consumers before any producer exists, so that a topic
// owes each of them every message.
func (r *run) connect(ctx context.Context) error {
	addConsumer, addProducer := r.addConsumer, r.addProducer
	if r.isAMQP() {
		addConsumer, addProducer = r.addAMQPConsumer, r.addAMQPProducer
	}
	for i := 0; i < r.Consumers && r.Only != onlySend; i++ {
		if err := addConsumer(ctx, i); err != nil {
			return fmt.Errorf("consumer %d: %w", i, err)
		}
	}
	for i := 0; i < r.Producers && r.Only != onlyReceive; i++ {
		if err := addProducer(ctx, i); err != nil {
			return fmt.Errorf("producer %d: %w", i, err)
		}
	}
	return nil
}

func (r *run) addConsumer(ctx context.Context, index int) error {
	var headers []client.Header
	if r.Durable {
		headers = []client.Header{{Name: "client-id", Value: nameOf(index)}}
	}
	conn, err := r.dial(ctx, headers...)
	if err != nil {
		return err
	}
	c := newConsumer(r, index, conn)
	if err := c.subscribe(ctx); err != nil {
		return err
	}
	r.consumers, r.goodbyes = append(r.consumers, c), append(r.goodbyes, c.leave)
	r.readers.Go(func() { r.report("consumer", index, c.consume()) })
	return nil
}

func (r *run) addProducer(ctx context.Context, index int) error {
	conn, err := r.dial(ctx)
	if err != nil {
		return err
	}
	encoder := newEncoder(r.Options, index, conn, r.bodies)
	p, err := r.newProducer(ctx, index, int64(batchBytes/(len(encoder.head)+r.BodySize)+1))
	p.conn, p.encode = conn, encoder.append
	p.write = func(frames []byte) error {
		if conn.FlushRaw(frames) == nil {
			return nil
		}
		return p.awaitReason(ctx)
	}
	listen := sync.OnceFunc(func() { r.readers.Go(func() { r.report("producer", index, p.listen()) }) })
	if r.Receipts == 0 {
		listen()
	}
	r.goodbyes = append(r.goodbyes, listen, func() { sayGoodbye(conn) })
	return err
}

// newProducer returns one even with an error. It has yet to be told how to encode and write.
func (r *run) newProducer(ctx context.Context, index int, batch int64) (p *producer, err error) {
	p = &producer{run: r, index: index, ledger: r.ledgers[index], batch: batch}
	if r.Rate > 0 {
		p.pacer = &pacer{interval: r.sendInterval(), stagger: float64(index) / float64(r.Producers)}
		p.pacer.alarm, err = newAlarm(ctx)
	}
	r.producers = append(r.producers, p)
	return p, err
}

// dial opens a connection that is closed when the context ends.
func (r *run) dial(ctx context.Context, headers ...client.Header) (*client.Conn, error) {
	waiting, cancel := r.patience(ctx, "CONNECT")
	defer cancel()
	options := r.Connect
	options.Headers = slices.Concat(options.Headers, headers)
	conn, err := client.Dial(waiting, r.URL, options)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	if r.protocol == "" {
		r.server, r.protocol = brand(conn.Server()), "STOMP "+conn.Version().String()
	}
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
