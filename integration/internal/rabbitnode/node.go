//go:build linux

// Package rabbitnode runs a real RabbitMQ on loopback for tests.
package rabbitnode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/integration/internal/loopback"
	"jmsgate/internal/selfsigned"
)

const startTimeout = 2 * time.Minute

// Options shape a node of our own.
type Options struct {
	// Settings are lines of rabbitmq.conf.
	Settings []string
	// STOMP and TLS add a listener each.
	STOMP, TLS bool
	// Plugins are enabled beside the management plugin.
	Plugins []string
	// TickMillis is how often consumer timeouts are checked; the default is a minute.
	TickMillis int
}

// Node is a broker with the management plugin.
type Node struct {
	// URL is that of an administrator, on the default virtual host.
	URL string
	// AdminURL is that of the management API.
	AdminURL string
	// STOMPAddress and TLSAddress are host:port, if asked for. CAFile verifies the latter.
	STOMPAddress, TLSAddress, CAFile string

	root, dir    string
	env          []string
	epmd, server *process
}

// Find uses the broker at JMSGATE_RABBITMQ, whose management API is at
// JMSGATE_RABBITMQ_ADMIN or on its port 15672. Without that, it starts one.
func Find(ctx context.Context, o Options) (*Node, error) {
	given := os.Getenv("JMSGATE_RABBITMQ")
	if given == "" {
		return Start(ctx, o)
	}
	address, err := url.Parse(given)
	if err != nil {
		return nil, errors.New("JMSGATE_RABBITMQ is not a url")
	}
	return &Node{URL: given, AdminURL: cmp.Or(os.Getenv("JMSGATE_RABBITMQ_ADMIN"), "http://"+address.Hostname()+":15672")}, nil
}

// Start installs RabbitMQ if need be, and returns when a new node answers.
func Start(ctx context.Context, o Options) (*Node, error) {
	n := new(Node)
	err := n.prepare(ctx, o)
	if err == nil {
		n.epmd, err = n.spawn("epmd")
	}
	if err == nil {
		err = n.Restart(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, n.Stop())
	}
	return n, nil
}

func (n *Node) prepare(ctx context.Context, o Options) (err error) {
	if n.root, err = repositoryRoot(); err != nil {
		return err
	}
	if err := Install(ctx, n.root); err != nil {
		return err
	}
	if n.dir, err = os.MkdirTemp(filepath.Join(n.root, ".cache"), "rabbitnode-"); err != nil {
		return err
	}
	settings, plugins, err := n.configure(o)
	if err != nil {
		return err
	}
	n.env, err = Environment(n.root, n.dir, n.path("rabbitmq.conf"), n.path("plugins"))
	n.env = append(n.env, "RABBITMQ_ADVANCED_CONFIG_FILE="+n.path("advanced.config"))
	return errors.Join(err,
		n.write("rabbitmq.conf", strings.Join(append(settings, o.Settings...), "\n")+"\n"),
		n.write("advanced.config", fmt.Sprintf("[{rabbit, [{channel_tick_interval, %d}]}].", cmp.Or(o.TickMillis, 60_000))),
		n.write("plugins", "["+plugins+"]."))
}

func (n *Node) configure(o Options) (settings []string, plugins string, err error) {
	addresses, err := loopback.Addresses(4)
	if err != nil {
		return nil, "", err
	}
	n.URL, n.AdminURL = "amqp://guest:guest@"+addresses[0]+"/", "http://"+addresses[1]
	plugins = strings.Join(append([]string{"rabbitmq_management"}, o.Plugins...), ",")
	settings = []string{
		"listeners.tcp.1 = " + addresses[0],
		"distribution.listener.interface = 127.0.0.1",
		"management.tcp.ip = 127.0.0.1",
		"management.tcp.port = " + loopback.Port(addresses[1]),
		"management_agent.disable_metrics_collector = true",
		"log.console.level = warning",
	}
	if o.STOMP {
		n.STOMPAddress, plugins = addresses[2], plugins+",rabbitmq_stomp"
		settings = append(settings, "stomp.listeners.tcp.1 = "+n.STOMPAddress, "stomp.default_user = guest", "stomp.default_pass = guest")
	}
	if o.TLS {
		var keyFile string
		n.TLSAddress = addresses[3]
		n.CAFile, keyFile, err = selfsigned.Write(n.dir)
		settings = append(settings, "listeners.ssl.1 = "+n.TLSAddress, "ssl_options.verify = verify_none",
			"ssl_options.certfile = "+n.CAFile, "ssl_options.keyfile = "+keyFile)
	}
	return settings, plugins, err
}

func (n *Node) path(name string) string { return filepath.Join(n.dir, name) }

// LogFile has the output of all the starts of a node of our own.
func (n *Node) LogFile() string { return n.path("output") }

func (n *Node) write(name, text string) error { return os.WriteFile(n.path(name), []byte(text), 0o600) }

// Kill is kill -9. It does nothing to a broker that was found running.
func (n *Node) Kill() { n.server.kill() }

// Terminate is Kill for an orderly shutdown.
func (n *Node) Terminate() {
	defer time.AfterFunc(startTimeout, n.Kill).Stop()
	_ = syscall.Kill(n.server.pid, syscall.SIGTERM) // it fails only if the node is gone
	<-n.server.exited
}

// Restart kills the node if it runs, and starts it on the same data and ports.
func (n *Node) Restart(ctx context.Context) (err error) {
	if n.dir == "" {
		return errors.New("only a node of our own can be restarted")
	}
	n.Kill()
	if n.server, err = n.spawn("rabbitmq-server"); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		if conn, err := amqp.Dial(n.URL); err == nil && conn.Close() == nil && n.admin("GET", "/vhosts", nil) == nil {
			return nil
		}
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-n.server.exited:
		case <-ctx.Done():
		}
		output, _ := os.ReadFile(n.LogFile())
		return fmt.Errorf("RabbitMQ did not start:\n%s", output[max(0, len(output)-4000):])
	}
}

// Stop ends a node of our own, and removes its data.
func (n *Node) Stop() error {
	n.server.kill()
	n.epmd.kill()
	return os.RemoveAll(n.dir)
}

// Control runs rabbitmqctl on a node of our own.
func (n *Node) Control(ctx context.Context, args ...string) error {
	cmd := exec.CommandContext(ctx, filepath.Join(Bin(n.root), "rabbitmqctl"), args...)
	cmd.Env = append(cmd.Environ(), n.env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("rabbitmqctl: %w\n%s", err, output)
	}
	return nil
}

// process is a child that leads a process group of its own.
type process struct {
	pid    int
	exited chan struct{}
}

func (n *Node) spawn(program string) (*process, error) {
	output, err := os.OpenFile(n.LogFile(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd := exec.Command(filepath.Join(Bin(n.root), program))
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = n.dir, append(cmd.Environ(), n.env...), output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{pid: cmd.Process.Pid, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // it ends by being killed
		close(p.exited)
	}()
	return p, nil
}

func (p *process) kill() {
	if p == nil {
		return
	}
	select {
	case <-p.exited: // its id may be another's by now
	default:
		_ = syscall.Kill(-p.pid, syscall.SIGKILL) // it fails only if the group is gone
		<-p.exited
	}
}
