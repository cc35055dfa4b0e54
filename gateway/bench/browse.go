package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

// fillBatch is the size of the transactions that fill a queue, which is quick on any server.
const fillBatch = 1000

// browse fills the queue, browses the whole of it again and again, and empties it.
func (r *run) browse(ctx context.Context) (Result, error) {
	conn, err := r.dial(ctx)
	if err == nil {
		err = r.fill(conn)
	}
	if err == nil && r.WarmUp > 0 {
		_, err = r.browseFor(conn, r.WarmUp, 0)
	}
	if err != nil {
		return Result{}, err
	}
	start := r.now()
	seen, err := r.browseFor(conn, r.Duration, r.Count)
	if err != nil {
		return Result{}, err
	}
	result := r.summarize(seen.total, seen, r.now()-start)
	// This also shows that browsing has taken nothing.
	conn.Subscribe("drain", r.Destination, r.SubscribeHeaders...)
	if err := r.readQueue(conn, new(histogram)); err != nil {
		return Result{}, fmt.Errorf("after browsing: %w", err)
	}
	waiting, cancel := r.patience(ctx, "DISCONNECT")
	defer cancel()
	return result, conn.Disconnect(waiting)
}

func (r *run) fill(conn *client.Conn) error {
	o := r.Options
	o.Transaction = greatestDivisor(r.Browse, fillBatch)
	encoder := newEncoder(o, 0, conn, r.bodies)
	for sequence := range int64(r.Browse) {
		conn.WriteRaw(encoder.append(nil, stamp{sequence: sequence}))
		if (sequence+1)%int64(o.Transaction) != 0 {
			continue
		}
		_ = conn.Flush() // the read fails too, and with the server's reason
		if _, err := r.readWithin(conn, "a receipt"); err != nil {
			return err
		}
	}
	return nil
}

func greatestDivisor(of, atMost int) int {
	for of%atMost != 0 {
		atMost--
	}
	return atMost
}

// browseFor makes whole passes. The latency of a message counts from the start of its pass.
func (r *run) browseFor(conn *client.Conn, duration time.Duration, count int64) (*histogram, error) {
	var seen histogram
	for ph := r.phaseOf(0, r.now(), duration, count); seen.total == 0 || r.now() < ph.end && seen.total < ph.count; {
		id := "browse-" + strconv.FormatInt(int64(r.now()), 10)
		conn.Subscribe(id, r.Destination, append([]client.Header{{Name: "browser", Value: "true"}}, r.SubscribeHeaders...)...)
		if err := r.readQueue(conn, &seen); err != nil {
			return nil, err
		}
		end, err := r.readWithin(conn, "the end of the queue; the server may not know browser:true")
		if err != nil {
			return nil, err
		}
		if !endsBrowsing(end) {
			return nil, fmt.Errorf("%w: a browser got more than the %d messages that were sent", ErrDuplicated, r.Browse)
		}
		conn.Unsubscribe(id)
	}
	return &seen, nil
}

func endsBrowsing(f *frame.Frame) bool { return string(f.Get("browser")) == "end" }

// readQueue expects each message of the queue, in order.
func (r *run) readQueue(conn *client.Conn, seen *histogram) error {
	start := r.now()
	_ = conn.Flush() // the read fails too, and with the server's reason
	for next := int64(0); next < int64(r.Browse); {
		f, err := r.readWithin(conn, "a message")
		for elapsed := r.now() - start; f != nil; f, err = conn.Next() {
			if len(f.Body) == 0 && endsBrowsing(f) {
				return fmt.Errorf("%w: a browser ended after %d of %d messages", ErrLost, next, r.Browse)
			}
			switch s, err := r.bodies.check(f.Body); {
			case errors.Is(err, errLeftover):
				continue
			case err != nil || s.sequence != next:
				return cmp.Or(err, misplaced(s, next))
			}
			seen.add(elapsed)
			if next++; next == int64(r.Browse) {
				return nil
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
