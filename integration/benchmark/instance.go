//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"jmsgate/gateway/stomp/client"
)

const (
	startTimeout = 2 * time.Minute
	pollInterval = 100 * time.Millisecond
)

// instance is a running server, with all that must be undone afterwards.
type instance struct {
	plan     plan
	name     string
	port     string
	broker   string // the address of its Kafka or RabbitMQ, if it has one
	dir      string
	log      *os.File
	process  *process // nil for a server inside this program
	details  string   // of the set-up, as found on this machine
	cleanUps []func() error
}

// launch returns once the server answers CONNECT. If it fails, nothing is left.
func launch(ctx context.Context, p plan, s server) (*instance, error) {
	in := &instance{plan: p, name: s.name}
	err := in.prepare(s.name)
	if err == nil {
		err = s.start(ctx, in)
	}
	if err == nil && s.native == nil {
		err = in.awaitReady(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, in.stop())
	}
	return in, nil
}

func (in *instance) prepare(name string) (err error) {
	if in.dir, err = in.plan.folders.newScratch(name); err != nil {
		return err
	}
	in.onStop(func() error { return os.RemoveAll(in.dir) })
	if in.log, err = os.Create(filepath.Join(in.plan.folders.logs(), name+".log")); err != nil {
		return err
	}
	in.onStop(in.log.Close)
	in.port, err = freePort()
	return err
}

func (in *instance) url() string { return "stomp://127.0.0.1:" + in.port }

func (in *instance) path(parts ...string) string {
	return filepath.Join(in.dir, filepath.Join(parts...))
}

func (in *instance) onStop(cleanUp func() error) { in.cleanUps = append(in.cleanUps, cleanUp) }

func (in *instance) stop() (err error) {
	for _, cleanUp := range slices.Backward(in.cleanUps) {
		err = errors.Join(err, cleanUp())
	}
	return err
}

// spawn starts a program in the instance's empty folder, where it finds no config
// but what it is given. It lives until stop.
func (in *instance) spawn(env []string, program string, args ...string) (*process, error) {
	p, err := startProcess(in.dir, in.log, env, program, args...)
	if err == nil {
		in.onStop(p.stop)
	}
	return p, err
}

// spawnServer is spawn for the program whose memory is measured.
func (in *instance) spawnServer(env []string, program string, args ...string) (err error) {
	in.process, err = in.spawn(env, program, args...)
	return err
}

func (in *instance) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	var exited <-chan struct{}
	if in.process != nil {
		exited = in.process.exited
	}
	for {
		conn, err := client.Dial(ctx, in.url(), client.Options{})
		if err == nil {
			return conn.Disconnect(ctx)
		}
		select {
		case <-time.After(pollInterval):
		case <-exited:
			return fmt.Errorf("it exited while starting; see %s", in.log.Name())
		case <-ctx.Done():
			return fmt.Errorf("it did not start; see %s: %w", in.log.Name(), err)
		}
	}
}
