//go:build linux

// Package peer installs ActiveMQ Classic, Artemis and RabbitMQ with its STOMP
// plugin, and runs them on loopback for tests and benchmarks.
package peer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// The schemes of a broker's listeners.
const (
	STOMP     = "stomp"
	TLS       = "stomp+tls"
	WebSocket = "ws"
	AMQP      = "amqp"
	HTTP      = "http" // only jmsgate
)

// Broker is a kind of server.
type Broker struct {
	Name string
	// Launch configures the node and spawns its programs. They need not be ready yet.
	Launch func(context.Context, *Node) error

	install func(ctx context.Context, root string) error
}

// Options shape a node.
type Options struct {
	// Schemes are its listeners beside STOMP, which it always has.
	Schemes []string
	// Settings are in the broker's own terms; see Classic, Artemis and RabbitMQ.
	Settings []string
	// Light is for tests: a JVM starts sooner and takes less memory, and is slower.
	Light bool
	// Log is the file for its output. By default that goes with the node.
	Log string
}

// Install fetches the broker into the repository's .cache, unless it is there.
func (b Broker) Install(ctx context.Context) error {
	if b.install == nil {
		return nil
	}
	root, err := repository()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(installed(root, ""), 0o755); err != nil {
		return err
	}
	// The tests of several packages may run at once.
	lock, err := os.Create(installed(root, b.Name+".lock"))
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	return b.install(ctx, root)
}

// Start installs the broker if need be, and returns once a new, empty node of it
// answers CONNECT. It accepts guest/guest, or no login. If it fails, nothing is left.
func (b Broker) Start(ctx context.Context, o Options) (*Node, error) {
	if err := b.Install(ctx); err != nil {
		return nil, fmt.Errorf("install %s: %w", b.Name, err)
	}
	n := &Node{Options: o}
	err := n.prepare(b.Name)
	if err == nil {
		err = b.Launch(ctx, n)
	}
	if err == nil {
		err = n.awaitReady(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start %s: %w", b.Name, err), n.Stop())
	}
	return n, nil
}

var repository = sync.OnceValues(func() (string, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil || !strings.Contains(string(module), "go.mod") {
		return "", errors.Join(errors.New("not inside the repository"), err)
	}
	return filepath.Dir(strings.TrimSpace(string(module))), nil
})

func installed(root, name string) string { return filepath.Join(root, ".cache", "peers", name) }

// lightJVM trades speed for a quick start and little memory.
var lightJVM = []string{"-Xms64M", "-Xmx512M", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"}
