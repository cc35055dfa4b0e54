//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"jmsgate/gateway/bench"
	"jmsgate/integration/internal/peer"
)

// settling is the least unmeasured start of a run, on its own connections.
const settling = 200 * time.Millisecond

// warmUp is longest for a JVM's first row, when all its code is still cold.
func (in *instance) warmUp(repeat int) time.Duration {
	switch {
	case repeat > 0 || !in.server.jvm:
		return settling
	case in.runs == 0:
		return settling + 20*in.plan.warmUp
	}
	return settling + in.plan.warmUp
}

// load makes one measurement.
func (in *instance) load(ctx context.Context, w workload, warmUp, duration time.Duration) (bench.Result, error) {
	if in.runs++; w.queues > 0 { // a broker's first write to each queue is slow
		warmUp, duration = warmUp+3*in.plan.warmUp, 2*duration
	}
	switch {
	case in.server.native != nil:
		return runNative(ctx, in.server.native(in), w, warmUp, duration)
	case w.feature == backlogs:
		return in.drainBacklog(ctx, w)
	case w.scheme == peer.AMQP: // over which RabbitMQ makes no queue
		if _, err := in.bench(ctx, workload{name: w.name}, "--count", "1"); err != nil {
			return bench.Result{}, err
		}
	}
	return in.bench(ctx, w, "--duration", duration.String(), "--warm-up", warmUp.String())
}

func (in *instance) drainBacklog(ctx context.Context, w workload) (bench.Result, error) {
	count := strconv.Itoa(in.plan.backlogOf(in.server))
	_, err := in.bench(ctx, w, "--count", count, "--only", "send")
	if err == nil {
		err = in.node.Restart(ctx)
	}
	if err != nil {
		return bench.Result{}, fmt.Errorf("fill and restart: %w", err)
	}
	return in.bench(ctx, w, "--count", count, "--only", "receive")
}

func (in *instance) bench(ctx context.Context, w workload, flags ...string) (result bench.Result, err error) {
	args := slices.Concat([]string{"bench", "--json", "--timeout", "1m"}, w.args(in.node), flags)
	if in.server.args != nil {
		args = append(args, in.server.args(w)...)
	}
	output, err := exec.CommandContext(ctx, in.plan.jmsgate, args...).Output()
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return result, fmt.Errorf("not done in %v: %w", cellTimeout, ctx.Err())
	}
	if exit, is := errors.AsType[*exec.ExitError](err); is && len(exit.Stderr) > 0 {
		return result, errors.New(string(bytes.TrimSpace(exit.Stderr)))
	}
	if err != nil {
		return result, err
	}
	err = json.Unmarshal(output, &result)
	return result, err
}
