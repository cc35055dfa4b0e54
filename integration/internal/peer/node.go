//go:build linux

package peer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"jmsgate/gateway/stomp/client"
	"jmsgate/internal/selfsigned"
)

const (
	startTimeout = 3 * time.Minute
	pollInterval = 100 * time.Millisecond
)

// Node is a running server, with all that must be undone afterwards.
type Node struct {
	Options
	// CertFile and KeyFile are those of its TLS listener. The first also verifies it.
	CertFile, KeyFile string
	// Details describe the set-up, as found on this machine.
	Details string

	root, dir string
	addresses map[string]string // by scheme
	log       *os.File
	server    *process // nil for a server inside this program
	respawn   func() error
	cleanUps  []func() error
}

func (n *Node) prepare(name string) (err error) {
	if n.root, err = repository(); err != nil {
		return err
	}
	// Data stays under the repository, since a temporary folder may be in memory, where a sync costs nothing.
	if err := os.MkdirAll(filepath.Join(n.root, ".cache"), 0o755); err != nil {
		return err
	}
	if n.dir, err = os.MkdirTemp(filepath.Join(n.root, ".cache"), name+"-"); err != nil {
		return err
	}
	n.OnStop(func() error { return os.RemoveAll(n.dir) })
	if n.log, err = os.Create(cmp.Or(n.Log, n.Path("output"))); err != nil {
		return err
	}
	n.OnStop(n.log.Close)
	if n.CertFile, n.KeyFile, err = selfsigned.Write(n.dir); err != nil {
		return err
	}
	return n.choosePorts()
}

// choosePorts finds a loopback port for each scheme that nothing uses just now.
func (n *Node) choosePorts() error {
	n.Schemes = append(slices.DeleteFunc(slices.Clone(n.Schemes), func(s string) bool { return s == STOMP }), STOMP)
	n.addresses = map[string]string{}
	for _, scheme := range n.Schemes {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer listener.Close()
		n.addresses[scheme] = listener.Addr().String()
	}
	return nil
}

// Address is the host and port of a listener.
func (n *Node) Address(scheme string) string { return n.addresses[scheme] }

// URL is that of a listener.
func (n *Node) URL(scheme string) string {
	if scheme == WebSocket {
		return "ws://" + n.Address(scheme) + "/ws" // RabbitMQ serves no other path
	}
	return scheme + "://" + n.Address(scheme)
}

// Path is that of a file in the node's own folder.
func (n *Node) Path(parts ...string) string { return filepath.Join(n.dir, filepath.Join(parts...)) }

// PID is that of the server's process, or 0 if it has none.
func (n *Node) PID() int {
	if n.server == nil {
		return 0
	}
	return n.server.pid
}

// PeakMemory returns the most bytes that the server's process ever had resident.
func (n *Node) PeakMemory() (float64, error) {
	usage, err := UsageOf(n.PID())
	return usage.PeakMemory, err
}

// OnStop adds to what Stop does, which goes from the last to the first.
func (n *Node) OnStop(cleanUp func() error) { n.cleanUps = append(n.cleanUps, cleanUp) }

// Stop ends the node's programs, and removes its data.
func (n *Node) Stop() (err error) {
	for _, cleanUp := range slices.Backward(n.cleanUps) {
		err = errors.Join(err, cleanUp())
	}
	return err
}

// spawn starts a program in the node's folder, where it finds no config but what it is given.
func (n *Node) spawn(env []string, program string, args ...string) (*process, error) {
	p, err := startProcess(n.dir, n.log, env, program, args...)
	if err == nil {
		n.OnStop(p.stop)
	}
	return p, err
}

// SpawnServer starts the program that clients connect to.
func (n *Node) SpawnServer(env []string, program string, args ...string) error {
	n.respawn = func() (err error) {
		n.server, err = n.spawn(env, program, args...)
		return err
	}
	return n.respawn()
}

// Restart stops the server, and returns once it answers again on the same data and ports.
// It has to read its data from the disk, as after a reboot.
func (n *Node) Restart(ctx context.Context) error {
	if err := n.server.stop(); err != nil {
		return err
	}
	if err := errors.Join(evict(n.dir), n.respawn()); err != nil {
		return err
	}
	return n.awaitReady(ctx)
}

func (n *Node) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	var exited <-chan struct{}
	if n.server != nil {
		exited = n.server.exited
	}
	for {
		err := n.answers(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-time.After(pollInterval):
		case <-exited:
			return fmt.Errorf("it exited while starting:\n%s", n.lastOutput())
		case <-ctx.Done():
			return fmt.Errorf("it did not start: %w\n%s", err, n.lastOutput())
		}
	}
}

func (n *Node) answers(ctx context.Context) error {
	for _, address := range n.addresses {
		socket, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		_ = socket.Close() // it carried nothing
	}
	conn, err := client.Dial(ctx, n.URL(STOMP), client.Options{})
	if err != nil {
		return err
	}
	return conn.Disconnect(ctx)
}

func (n *Node) lastOutput() []byte {
	output, _ := os.ReadFile(n.log.Name())
	return output[max(0, len(output)-4000):]
}
