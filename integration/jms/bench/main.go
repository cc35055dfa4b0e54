//go:build linux

// Bench measures jmsgate, Artemis and ActiveMQ Classic with one Qpid JMS client,
// and prints a Markdown table. integration/jms/bench.sh runs it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"jmsgate/integration/internal/peer"
	"jmsgate/integration/jms/internal/qpid"
)

var (
	only     = flag.String("servers", "jmsgate,artemis,classic", "the servers to measure")
	warmUp   = flag.Duration("warm-up", 18*time.Second, "the length of each workload's first run, which is not counted")
	duration = flag.Duration("duration", 3*time.Second, "the length of a run")
	runs     = flag.Int("runs", 3, "the runs of each workload; the one with the median rate is shown")
	options  = flag.String("options", "", "Qpid's URL options, for every server, such as jms.forceAsyncAcks=true")
	profile  = flag.String("profile", "", "write jmsgate's CPU profile to this file")
)

type workload struct{ name, title string }

var workloads = []workload{
	{"async", "asynchronous sends"},
	{"transacted", "transacted batches of 100"},
}

var jmsgate = peer.Broker{Name: "jmsgate", Launch: func(_ context.Context, n *peer.Node) error {
	args := []string{"serve", "--listen", n.URL(peer.STOMP), "--listen", n.URL(peer.AMQP)}
	if *profile != "" {
		args = append(args, "--profile", *profile)
	}
	binary, err := filepath.Abs("../../.cache/bin/jmsgate")
	n.Details = "embedded store"
	return errors.Join(err, n.SpawnServer(nil, binary, args...))
}}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer cancel()
	servers, err := chooseServers()
	if err != nil {
		return err
	}
	if *runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	classes, err := os.MkdirTemp("", "jms-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(classes)
	classPath, err := qpid.Jakarta.Compile(ctx, "bench", classes)
	if err != nil {
		return err
	}
	var columns []column
	for _, server := range servers {
		c, err := measureServer(ctx, server, classPath)
		if err != nil {
			return fmt.Errorf("%s: %w", server.Name, err)
		}
		columns = append(columns, c)
	}
	fmt.Print(report(columns))
	return nil
}

func chooseServers() (chosen []peer.Broker, err error) {
	known := []peer.Broker{jmsgate, peer.Artemis, peer.Classic}
	for name := range strings.SplitSeq(*only, ",") {
		i := slices.IndexFunc(known, func(b peer.Broker) bool { return b.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("unknown server %q: choose from jmsgate, artemis and classic", name)
		}
		chosen = append(chosen, known[i])
	}
	return chosen, nil
}
