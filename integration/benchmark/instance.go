//go:build linux

package main

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"jmsgate/integration/internal/peer"
)

// instance is a running server, with all that must be undone afterwards.
type instance struct {
	plan     plan
	server   server
	first    workload // the row that it was started for
	runs     int
	spoilt   bool       // by a failure
	node     *peer.Node // nil where a native client puts on the load
	broker   string     // the address of its Kafka or RabbitMQ, if it has one
	details  string     // of the set-up, as found on this machine
	cleanUps []func() error
}

// launch returns once the server answers. If it fails, nothing is left.
func launch(ctx context.Context, p plan, s server, first workload) (*instance, error) {
	in := &instance{plan: p, server: s, first: first}
	if err := s.start(ctx, in); err != nil {
		return nil, errors.Join(err, in.stop())
	}
	return in, nil
}

// run starts the node that STOMP clients talk to.
func (in *instance) run(ctx context.Context, broker peer.Broker, settings ...string) (err error) {
	options := peer.Options{Settings: settings, Log: filepath.Join(in.plan.logs, in.server.name+"."+in.first.name+".log")}
	for _, w := range in.plan.workloads {
		if w.scheme != "" && in.server.runs(w) {
			options.Schemes = append(options.Schemes, w.scheme)
		}
	}
	in.node, err = broker.Start(ctx, options)
	if err == nil {
		in.onStop(in.node.Stop)
		in.details += in.node.Details
	}
	return err
}

// suits says whether a further row may run on it. With -profile, each has a gateway to itself.
func (in *instance) suits(w workload) bool {
	s := in.server
	special := func(w workload) bool { return w.feature == backlogs || s.anewFor != "" && w.feature == s.anewFor }
	return !in.spoilt && !special(w) && !special(in.first) && (!in.plan.profile || s.role != subject)
}

func (in *instance) onStop(cleanUp func() error) { in.cleanUps = append(in.cleanUps, cleanUp) }

func (in *instance) stop() (err error) {
	if in == nil {
		return nil
	}
	for _, cleanUp := range slices.Backward(in.cleanUps) {
		err = errors.Join(err, cleanUp())
	}
	return err
}
