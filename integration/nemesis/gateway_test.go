//go:build integration

package nemesis

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"jmsgate/gateway/stomp/client"
	"jmsgate/integration/internal/loopback"
)

// gateway is one member of the fleet, through all its restarts.
type gateway struct {
	t               *testing.T
	binary, logFile string
	// config lacks the listeners, since each start has new ports.
	config string
	// advertise leads to its fleet listener. It is empty for a lone gateway.
	advertise string

	// inService is what a load balancer's health check would say.
	inService atomic.Bool
	process   atomic.Pointer[process]
}

type process struct {
	*exec.Cmd
	stomp, fleet string
	// doomed says that the harness has told it to end.
	doomed atomic.Bool
	exited chan struct{}
}

// start returns when the gateway serves. Each start has an empty folder, so that only the backend keeps anything.
func (g *gateway) start() {
	addresses, err := loopback.Addresses(2)
	must(g.t, err)
	p := &process{Cmd: exec.Command(g.binary, "serve"), stomp: addresses[0], fleet: addresses[1], exited: make(chan struct{})}
	config := g.config + fmt.Sprintf("listeners: [{url: 'stomp://%s'}]\n", p.stomp)
	if g.advertise != "" {
		config += fmt.Sprintf("fleet: {listen: %q, advertise: %q, secret: the-secret-of-a-fleet-under-test}\n", p.fleet, g.advertise)
	}
	log, err := os.OpenFile(g.logFile, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	must(g.t, err)
	defer log.Close()
	p.Dir, p.Stderr, p.SysProcAttr = g.t.TempDir(), log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(g.t, os.WriteFile(p.Dir+"/bridge.yaml", []byte(config), 0o600))
	must(g.t, p.Start())
	g.process.Store(p)
	go func() {
		defer close(p.exited)
		if err := p.Wait(); !p.doomed.Load() {
			g.t.Errorf("a gateway ended by itself (%v); see %s", err, g.logFile)
		}
	}()
	must(g.t, eventually(patience, p.answers))
}

func (p *process) answers() error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := client.Dial(ctx, "stomp://"+p.stomp, client.Options{})
	if err != nil {
		return err
	}
	return conn.Disconnect(ctx)
}

func (g *gateway) signal(signal os.Signal) { must(g.t, g.process.Load().Process.Signal(signal)) }

func (g *gateway) kill() { g.process.Load().end(syscall.SIGKILL) }

func (g *gateway) terminate() {
	p := g.process.Load()
	// SIGQUIT leaves the stacks of a gateway that hangs in its log.
	defer time.AfterFunc(patience, func() { p.end(syscall.SIGQUIT) }).Stop()
	if p.end(syscall.SIGTERM); !p.ProcessState.Success() {
		g.t.Errorf("SIGTERM ended a gateway with %v; see %s", p.ProcessState, g.logFile)
	}
}

func (p *process) end(signal os.Signal) {
	if p != nil {
		p.doomed.Store(true)
		_ = p.Process.Signal(signal) // it may have exited
		<-p.exited
	}
}
