//go:build linux

// Package kafkanode runs a real Kafka in KRaft mode on loopback for tests.
package kafkanode

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/integration/internal/loopback"
)

const startTimeout = 2 * time.Minute

// Options shape a node of our own.
type Options struct {
	// Settings are lines of server.properties.
	Settings []string
	// Locked adds a listener with TLS and SASL, whose users have only the rights they are granted.
	Locked bool
	// Proxies are addresses. Each gets a listener that sends its clients on to that address.
	Proxies []string
}

// Node is one broker.
type Node struct {
	// Address is in plain text, and has every right.
	Address string
	// LockedAddress is there if asked for, and CAFile verifies it.
	LockedAddress, CAFile string
	// Upstreams are where each of the Proxies must lead.
	Upstreams []string

	dir, classPath string
	javaOptions    []string
	process        *exec.Cmd
	exited         chan struct{}
}

// Find uses the broker at JMSGATE_KAFKA. Without that, it starts one.
func Find(ctx context.Context, o Options) (*Node, error) {
	if address := os.Getenv("JMSGATE_KAFKA"); address != "" {
		n := &Node{Address: address}
		return n, n.await(ctx)
	}
	return Start(ctx, o)
}

// Start installs Kafka if need be, and returns when a new node answers.
func Start(ctx context.Context, o Options) (*Node, error) {
	cluster, err := StartCluster(ctx, o)
	if err != nil {
		return nil, err
	}
	return cluster[0], nil
}

func (n *Node) path(name string) string { return filepath.Join(n.dir, name) }

// LogFile has the output of all the starts of a node of our own.
func (n *Node) LogFile() string { return n.path("output") }

// format prepares the node that has that place among the controllers of its cluster.
func (n *Node) format(ctx context.Context, o Options, controllers []string, place int) (err error) {
	if n.dir, err = os.MkdirTemp("", "kafkanode"); err != nil {
		return err
	}
	addresses, err := loopback.Addresses(2 + len(o.Proxies))
	if err != nil {
		return err
	}
	n.Address = addresses[0]
	listeners, locked := "PLAINTEXT://"+n.Address, []string{}
	if o.Locked {
		n.LockedAddress = addresses[1]
		listeners += ",SASL_SSL://" + n.LockedAddress
		if locked, err = n.lock(ctx); err != nil {
			return err
		}
	}
	n.Upstreams = addresses[2:]
	advertised, protocols := listeners, "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL"
	for i, proxy := range o.Proxies {
		name := fmt.Sprint(",PROXIED", i)
		listeners += name + "://" + n.Upstreams[i]
		advertised += name + "://" + proxy
		protocols += name + ":PLAINTEXT"
	}
	settings := slices.Concat([]string{
		"process.roles=broker,controller", fmt.Sprint("node.id=", place+1), "log.dirs=" + n.path("data"),
		"controller.listener.names=CONTROLLER",
		"listeners=" + listeners + ",CONTROLLER://" + controllers[place], "advertised.listeners=" + advertised,
		"listener.security.protocol.map=" + protocols,
		"auto.create.topics.enable=false", "group.initial.rebalance.delay.ms=0",
		"offsets.topic.num.partitions=1",
		// So that tests see retention at work, and a killed node is soon let back in.
		"log.retention.check.interval.ms=500", "log.initial.task.delay.ms=500", "log.segment.delete.delay.ms=500",
		"broker.heartbeat.interval.ms=500", "broker.session.timeout.ms=6000", "log.cleaner.dedupe.buffer.size=16777216",
	}, replication(controllers), locked, o.Settings)
	if err := os.WriteFile(n.path("server.properties"), []byte(strings.Join(settings, "\n")+"\n"), 0o600); err != nil {
		return err
	}
	return run(ctx, "java", "-XX:TieredStopAtLevel=1", "-cp", n.classPath, "kafka.tools.StorageTool",
		"format", "--cluster-id", "jmsgateAAAAAAAAAAAAAAA", "--config", n.path("server.properties"))
}

// Restart kills the node if it runs, and starts it on the same data and ports.
func (n *Node) Restart(ctx context.Context) error {
	if n.dir == "" {
		return errors.New("a broker that was found running cannot be restarted")
	}
	n.Kill()
	output, err := os.OpenFile(n.LogFile(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer output.Close()
	process := exec.Command("java", slices.Concat(n.javaOptions, []string{
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-Dorg.slf4j.simpleLogger.showDateTime=true", "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
		"-cp", n.classPath, "kafka.Kafka", n.path("server.properties"),
	})...)
	process.Env = append(process.Environ(), "JAVA_TOOL_OPTIONS=") // a caller's may choose another collector
	process.Stdout, process.Stderr = output, output
	// The kernel ends the broker even if this program is killed outright.
	process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := process.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	n.process, n.exited = process, exited
	go func() {
		_ = process.Wait() // an early exit shows in await
		close(exited)
	}()
	return n.await(ctx)
}

func (n *Node) await(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	client, err := kgo.NewClient(kgo.SeedBrokers(n.Address))
	if err != nil {
		return err
	}
	defer client.Close()
	for err = client.Ping(ctx); err != nil; err = client.Ping(ctx) {
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-n.exited:
		case <-ctx.Done():
		}
		output, _ := os.ReadFile(n.LogFile()) // there is none of a broker that was found
		return fmt.Errorf("no Kafka at %s: %w\n%s", n.Address, err, output)
	}
	return nil
}

// Kill is kill -9. It does nothing to a broker that was found running.
func (n *Node) Kill() { n.end(syscall.SIGKILL) }

// Terminate is Kill for an orderly shutdown, in which the node hands its partitions over.
func (n *Node) Terminate() {
	defer time.AfterFunc(startTimeout, n.Kill).Stop()
	n.end(syscall.SIGTERM)
}

func (n *Node) end(signal os.Signal) {
	if n.process != nil {
		_ = n.process.Process.Signal(signal) // it may have exited
		<-n.exited
	}
}

// Stop ends a node of our own, and removes its data.
func (n *Node) Stop() error {
	n.Kill()
	return os.RemoveAll(n.dir)
}
