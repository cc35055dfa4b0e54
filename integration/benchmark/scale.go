//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
	"jmsgate/integration/internal/peer"
)

const (
	// crowd is the number of connections, or of queues.
	crowd = 10_000
	// crowdMemoryTarget is for the idle connections, in bytes.
	crowdMemoryTarget = 300e6
	crowdHeartBeat    = 3 * time.Second
	// crowdIdle is long enough for a connection to be dropped if its heart-beats were not.
	crowdIdle    = 4 * crowdHeartBeat
	crowdTimeout = 3 * time.Minute
)

// trial is a row that has no opponent, on a gateway of its own.
type trial struct {
	// run returns what it has seen, in words.
	run func(ctx context.Context, node *peer.Node, count int) (string, error)
	// memoryTarget is in bytes, or 0.
	memoryTarget float64
}

// outcome is that of a trial.
type outcome struct {
	workload workload
	seen     string
	memory   float64
	err      error
}

func runTrial(ctx context.Context, p plan, s server, w workload) (o outcome) {
	ctx, cancel := context.WithTimeout(ctx, crowdTimeout)
	defer cancel()
	o.workload = w
	in, err := launch(ctx, p, s, w)
	if err != nil {
		o.err = err
		return o
	}
	if o.seen, err = w.trial.run(ctx, in.node, crowd); err == nil {
		o.memory, err = in.node.PeakMemory()
	}
	o.err = errors.Join(err, in.stop())
	return o
}

// holdConnections keeps subscribers idle, and then needs an answer on each connection.
func holdConnections(ctx context.Context, node *peer.Node, count int) (string, error) {
	start := time.Now()
	conns := make([]*client.Conn, count)
	for i := range conns {
		conn, err := client.Dial(ctx, node.URL(peer.STOMP), client.Options{HeartBeat: crowdHeartBeat})
		if err != nil {
			return "", fmt.Errorf("connection %d: %w", i, err)
		}
		defer conn.Close()
		receipt := conn.NewReceipt()
		conn.Subscribe("0", "/topic/bench.idle", receipt)
		if err := conn.AwaitReceipt(ctx, receipt, nil); err != nil {
			return "", fmt.Errorf("connection %d: %w", i, err)
		}
		conns[i] = conn
	}
	connected := time.Since(start)
	time.AfterFunc(crowdIdle, func() {
		conns[0].Send("/topic/bench.idle", []byte("wake up"))
		_ = conns[0].Flush() // its read fails too
	})
	var waiting errgroup.Group
	for _, conn := range conns {
		waiting.Go(func() error {
			_, err := conn.ReadContext(ctx) // which fails if the gateway's heart-beats stop
			return err
		})
	}
	return fmt.Sprintf("connected in %.1f s; after %v idle, each got a message", connected.Seconds(), crowdIdle), waiting.Wait()
}

// useQueues has a message outlast a restart in each of many queues.
func useQueues(ctx context.Context, node *peer.Node, count int) (string, error) {
	var before float64
	var seconds []any
	for _, step := range []func() error{
		func() error { return withClient(ctx, node, count, fillQueues) },
		func() (err error) {
			before, err = node.PeakMemory()
			return errors.Join(err, node.Restart(ctx))
		},
		func() error { return withClient(ctx, node, count, emptyQueues) },
	} {
		start := time.Now()
		if err := step(); err != nil {
			return "", err
		}
		seconds = append(seconds, time.Since(start).Seconds())
	}
	return fmt.Sprintf("filled in %.1f s, restarted in %.1f s, emptied in %.1f s; %s before the restart",
		append(seconds, formatMegabytes(before))...), nil
}

func withClient(ctx context.Context, node *peer.Node, count int, work func(context.Context, *client.Conn, int) error) error {
	conn, err := client.Dial(ctx, node.URL(peer.STOMP), client.Options{})
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := work(ctx, conn, count); err != nil {
		return err
	}
	return conn.Disconnect(ctx)
}

func fillQueues(_ context.Context, conn *client.Conn, count int) error {
	for i := range count {
		conn.Send("/queue/bench.many."+strconv.Itoa(i), []byte(strconv.Itoa(i)))
	}
	return conn.Flush()
}

func emptyQueues(ctx context.Context, conn *client.Conn, count int) error {
	owed := map[string]bool{}
	for i := range count {
		owed[strconv.Itoa(i)] = true
		conn.Subscribe(strconv.Itoa(i), "/queue/bench.many."+strconv.Itoa(i), client.Header{Name: "ack", Value: "client-individual"})
	}
	go conn.Flush() // the read fails too
	for len(owed) > 0 {
		f, err := conn.ReadContext(ctx)
		if err != nil {
			return fmt.Errorf("%d queues have not delivered: %w", len(owed), err)
		}
		id := string(f.Get("subscription"))
		if f.Command != frame.Message || !owed[id] || string(f.Body) != id {
			return fmt.Errorf("queue %s delivered %q, which was not due", id, f.Body)
		}
		delete(owed, id)
		conn.Ack(f)
	}
	return nil
}

func (o outcome) String() string {
	if o.err != nil {
		return fmt.Sprintf("%s: **failed**: %v", o.workload.title, o.err)
	}
	text := fmt.Sprintf("%s: %s. Peak resident memory %s", o.workload.title, o.seen, formatMegabytes(o.memory))
	if most := o.workload.trial.memoryTarget; most > 0 {
		text += ", against a target of " + formatMegabytes(most)
	}
	return text + "."
}
