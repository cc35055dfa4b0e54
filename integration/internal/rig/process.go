package rig

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Process is the built binary, running as a child.
type Process struct {
	*Gateway
	child *child
	// prepare makes the command for one start.
	prepare func(yaml string) (*exec.Cmd, error)
}

// Build compiles jmsgate, and returns its path.
func Build(t testing.TB) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "jmsgate")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, "jmsgate/cmd/jmsgate").CombinedOutput(); err != nil {
		t.Fatalf("building jmsgate: %v\n%s", err, output)
	}
	return binary
}

// StartProcess is Start for the built binary. Each start has a new, empty folder
// to work in, so that nothing lasts but what the backends hold.
func StartProcess(t testing.TB, config string, backends ...Backend) *Process {
	t.Helper()
	return StartBinary(t, Build(t), config, backends...)
}

// StartBinary is StartProcess for cases that share one Build.
func StartBinary(t testing.TB, binary, config string, backends ...Backend) *Process {
	t.Helper()
	p := &Process{Gateway: newGateway(t, config)}
	p.place(t, backends)
	p.prepare = func(yaml string) (*exec.Cmd, error) {
		command := exec.Command(binary, "serve")
		command.Dir = t.TempDir()
		command.Env = append(command.Environ(), "TMPDIR="+command.Dir)
		return command, os.WriteFile(filepath.Join(command.Dir, "bridge.yaml"), []byte(yaml), 0o600)
	}
	return p.begin()
}

// Twin starts a second process with the same config and backends, which must be shared ones.
func (p *Process) Twin() *Process {
	p.t.Helper()
	return (&Process{Gateway: p.copy(), prepare: p.prepare}).begin()
}

func (p *Process) begin() *Process {
	p.t.Helper()
	p.launchBy(func(yaml string) (instance, error) {
		command, err := p.prepare(yaml)
		if err == nil {
			p.child, err = startChild(command)
		}
		return p.child, err
	})
	p.Start()
	return p
}

// Log is that of the latest start, which must have ended.
func (p *Process) Log() string {
	<-p.child.logEnded
	return p.child.log.String()
}

// PID is that of the latest start.
func (p *Process) PID() int { return p.child.command.Process.Pid }

// Kill is kill -9, and returns once the process is gone. Start follows it.
func (p *Process) Kill() {
	p.t.Helper()
	p.running = nil
	_ = p.child.end(os.Kill) // the state below says more
	p.closeClients()
	if state := p.child.command.ProcessState; state.Exited() {
		p.t.Fatalf("the gateway had ended by itself: %v\n%s", state, &p.child.log)
	}
}

type child struct {
	command *exec.Cmd
	// addresses are those of its listeners.
	addresses []string
	// log may be read once logEnded is closed.
	log      strings.Builder
	logEnded chan struct{}
}

func startChild(command *exec.Cmd) (*child, error) {
	c := &child{command: command, logEnded: make(chan struct{})}
	command.SysProcAttr = endWithParent()
	stderr, err := command.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	ready := make(chan struct{})
	go c.readLog(stderr, ready)
	select {
	case <-ready:
		return c, nil
	case <-c.logEnded:
	case <-time.After(defaultPatience):
	}
	return nil, errors.Join(errors.New("the gateway did not become ready"), c.end(os.Kill))
}

func (c *child) readLog(stderr io.Reader, ready chan<- struct{}) {
	defer close(c.logEnded)
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		c.log.WriteString(lines.Text() + "\n")
		if _, url, found := strings.Cut(lines.Text(), "msg=listening url="); found {
			_, address, _ := strings.Cut(url, "://")
			c.addresses = append(c.addresses, strings.Fields(address)[0])
		} else if strings.Contains(lines.Text(), "msg=ready") {
			close(ready)
		}
	}
}

func (c *child) dial(listener Listener) (net.Conn, error) {
	return net.Dial("tcp", c.addresses[listener])
}

func (c *child) stop() error { return c.end(syscall.SIGTERM) }

func (c *child) end(signal os.Signal) error {
	_ = c.command.Process.Signal(signal) // if it has ended already, Wait says how
	defer time.AfterFunc(defaultPatience, func() { _ = c.command.Process.Kill() }).Stop()
	<-c.logEnded
	if err := c.command.Wait(); err != nil {
		return fmt.Errorf("%w; its log:\n%s", err, &c.log)
	}
	return nil
}
