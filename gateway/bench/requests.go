package bench

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

// requester sends a request, and waits for the reply on a temporary queue of its own.
type requester struct {
	run       *run
	index     int
	conn      *client.Conn
	encoder   *encoder
	sent      int64
	latencies histogram
}

// requestAndReply measures round trips. Producers ask, and consumers send each body back.
func (r *run) requestAndReply(ctx context.Context) (Result, error) {
	for i := range r.Consumers {
		conn, err := r.dial(ctx)
		if err == nil {
			err = r.subscribe(ctx, conn, nil, "requests", r.Destination, r.SubscribeHeaders...)
		}
		if err != nil {
			return Result{}, fmt.Errorf("consumer %d: %w", i, err)
		}
		r.readers.Go(func() { r.report("consumer", i, respond(conn)) })
	}
	requesters := make([]*requester, r.Producers)
	for i := range requesters {
		var err error
		if requesters[i], err = r.newRequester(ctx, i); err != nil {
			return Result{}, fmt.Errorf("producer %d: %w", i, err)
		}
	}
	if r.WarmUp > 0 {
		if _, err := r.ask(requesters, r.WarmUp, 0); err != nil {
			return Result{}, err
		}
	}
	start := r.now()
	latencies, err := r.ask(requesters, r.Duration, r.Count)
	return r.summarize(latencies.total, latencies, r.now()-start), err
}

func respond(conn *client.Conn) error {
	var reply []byte
	for {
		request, err := conn.Read()
		for reply = reply[:0]; request != nil; request, err = conn.Next() {
			reply = frame.AppendHeader(frame.AppendCommand(reply, frame.Send), conn.Version(), "destination", request.Get("reply-to"))
			reply = brand(conn.Server()).appendPersistent(reply, false)
			reply = frame.AppendBody(frame.AppendIntHeader(reply, "content-length", int64(len(request.Body))), request.Body)
		}
		if err != nil {
			return err
		}
		_ = conn.FlushRaw(reply) // the next read fails too, and with the server's reason
	}
}

func (r *run) newRequester(ctx context.Context, index int) (*requester, error) {
	conn, err := r.dial(ctx)
	if err != nil {
		return nil, err
	}
	replies := fmt.Sprintf("/temp-queue/bench-%d", index)
	if !r.server.isRabbitMQ() { // where reply-to subscribes, and a SUBSCRIBE is refused
		if err := r.subscribe(ctx, conn, nil, "replies", replies); err != nil {
			return nil, err
		}
	}
	o := r.Options
	o.SendHeaders = append([]client.Header{{Name: "reply-to", Value: replies}}, o.SendHeaders...)
	return &requester{run: r, index: index, conn: conn, encoder: newEncoder(o, index, conn, r.bodies)}, nil
}

// ask runs all requesters until the duration or the count is reached.
func (r *run) ask(requesters []*requester, duration time.Duration, count int64) (*histogram, error) {
	var asking errgroup.Group
	for i, q := range requesters {
		ph := r.phaseOf(i, r.now(), duration, count)
		asking.Go(func() error {
			err := q.ask(ph)
			r.report("producer", i, err)
			return err
		})
	}
	err := asking.Wait()
	var all histogram
	for _, q := range requesters {
		all.merge(&q.latencies)
	}
	return &all, err
}

func (q *requester) ask(ph phase) error {
	q.latencies = histogram{}
	var buffer []byte
	for now := q.run.now(); now < ph.end && q.latencies.total < ph.count; q.sent++ {
		asked := stamp{producer: q.index, sequence: q.sent, sentAt: now}
		buffer = q.encoder.append(buffer[:0], asked)
		_ = q.conn.FlushRaw(buffer) // the read fails too, and with the server's reason
		reply, err := q.run.readWithin(q.conn, "a reply")
		if err != nil {
			return err
		}
		if answered, err := q.run.bodies.check(reply.Body); err != nil {
			return err
		} else if answered != asked {
			return fmt.Errorf("%w: %v came as the reply to %v", ErrWrongSubscriber, answered, asked)
		}
		now = q.run.now()
		q.latencies.add(now - asked.sentAt)
	}
	return nil
}
