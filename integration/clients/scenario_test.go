//go:build integration

package clients

import (
	"cmp"
	"context"
	"io"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

// patience turns a hang into a failure. No passing case waits for it.
const patience = time.Minute

// scenario is a function of a client's script, and what the test does around it.
type scenario struct {
	name string
	// function is the name, unless it is set.
	function string
	// scheme is the client's usual one, unless it is set.
	scheme string
	// overLink puts the link that can be cut between the client and the gateway.
	overLink bool
	// waiting has the bodies that are in the queue when the script starts.
	waiting []string
	// partner runs beside the script.
	partner func(g *gateway, name string)
	// left has the labels of the messages that the script leaves in its queue, and leftHeaders what they all have.
	left, leftHeaders []string
}

// over is the same scenario on another transport.
func (s scenario) over(scheme string) scenario {
	s.name, s.function, s.scheme = s.name+"_over_"+strings.ReplaceAll(scheme, "+", "_"), s.name, scheme
	return s
}

// job is what a client is told.
type job struct {
	function, url, name, caFile string
	output                      io.Writer
}

// A client does a job, and returns nil if all went as its script expects.
type client func(context.Context, job) error

// script is a client that is a command, with some more environment.
func script(words []string, environment ...string) client {
	return func(ctx context.Context, j job) error {
		c := command(ctx, j.output, append(words, j.function)...)
		c.Env = append(c.Environ(), environment...)
		c.Env = append(c.Env, "GATEWAY_URL="+j.url, "NAME="+j.name, "CA_FILE="+j.caFile, "NODE_EXTRA_CA_CERTS="+j.caFile)
		return c.Run()
	}
}

// command ends with ctx, and so do its children.
func command(ctx context.Context, output io.Writer, words ...string) *exec.Cmd {
	c := exec.CommandContext(ctx, words[0], words[1:]...)
	c.Stdout, c.Stderr = output, output
	c.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	c.Cancel = func() error { return syscall.Kill(-c.Process.Pid, syscall.SIGKILL) }
	c.WaitDelay = patience
	return c
}

func (g *gateway) play(t *testing.T, c client, scenarios ...scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) { g.playOne(t, c, s) })
	}
	g.current.TB = t
}

func (g *gateway) playOne(t *testing.T, c client, s scenario) {
	g.current.TB = t
	j := job{
		function: cmp.Or(s.function, s.name),
		url:      g.urls[cmp.Or(s.scheme, g.usual)],
		name:     g.Name(s.name),
		caFile:   g.certFile,
		output:   t.Output(),
	}
	if s.overLink {
		j.url = g.link.URL
	}
	filler := g.Connect(g.login...)
	filler.SendAll("/queue/"+j.name, s.waiting...)
	filler.Disconnect()
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	running.Go(func() {
		if err := c(ctx, j); err != nil {
			t.Errorf("%s on %s: %v", j.function, j.url, cmp.Or(ctx.Err(), err))
		}
	})
	if s.partner != nil {
		s.partner(g, j.name)
	}
	running.Wait()
	if !t.Failed() {
		g.expectLeft(t, "/queue/"+j.name, s)
	}
}

// expectLeft awaits the messages before it sends the marker, since not every client waits for the gateway when it leaves.
func (g *gateway) expectLeft(t *testing.T, queue string, s scenario) {
	rest := g.Connect(g.login...).Subscribe(queue)
	for _, message := range rest.Expect(s.left...) {
		message.Has(s.leftHeaders...)
	}
	rest.Mark(queue)
	if more := rest.UntilMarker(); len(more) > 0 {
		t.Errorf("the client also left %q", rig.Labels(more))
	}
	rest.Disconnect()
}
