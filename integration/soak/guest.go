//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"jmsgate/gateway/config"
	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
	"jmsgate/integration/internal/peer"
)

const patience = time.Minute

// visit runs one client of a kind, under a name that is never used again.
func (s *soak) visit(ctx context.Context, kind string) error {
	s.lull.RLock()
	defer s.lull.RUnlock()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	name := fmt.Sprintf("soak.%s.%d", kind, s.begun.Add(1))
	g := &guest{soak: s, ctx: ctx, name: name, queue: "/queue/" + name, topic: "/topic/" + name}
	visits[kind](g)
	return g.err
}

// guest is one visit. After its first error, its methods do nothing.
type guest struct {
	*soak
	ctx                context.Context
	name, queue, topic string
	conn               *client.Conn
	early              []*frame.Frame // messages that came before a receipt
	err                error
}

func (g *guest) try(step func() error) {
	if g.err == nil {
		g.err = step()
	}
}

// connect drops the connection that it had, as a crash would. So does the end of the visit.
func (g *guest) connect(scheme string, headers ...string) {
	g.try(func() error {
		if g.conn != nil {
			_ = g.conn.Close() // nothing more is wanted of it
		}
		secure, err := config.ClientTLS(g.node.CertFile, "", "")
		if err != nil {
			return err
		}
		conn, err := client.Dial(g.ctx, g.node.URL(scheme), client.Options{TLS: secure, Headers: parse(headers), HeartBeat: patience})
		if err == nil {
			g.conn, g.early = conn, nil
			context.AfterFunc(g.ctx, func() { _ = conn.Close() })
		}
		return err
	})
}

func (g *guest) leave() { g.try(func() error { return g.conn.Disconnect(g.ctx) }) }

// do writes a frame, and waits for its receipt.
func (g *guest) do(command frame.Command, body []byte, headers ...string) {
	g.try(func() error {
		receipt := g.conn.NewReceipt()
		g.conn.Write(command, body, append(parse(headers), receipt)...)
		return g.conn.AwaitReceipt(g.ctx, receipt, func(f *frame.Frame) error {
			g.early = append(g.early, f.Clone())
			return nil
		})
	})
}

func (g *guest) send(destination string, headers ...string) {
	g.do(frame.Send, []byte(g.name), append(headers, "destination:"+destination)...)
}

func (g *guest) subscribe(destination string, headers ...string) {
	g.do(frame.Subscribe, nil, append(headers, "destination:"+destination, "id:"+destination, "ack:client-individual")...)
}

// take waits for a message of this visit, and returns the header that settles it.
func (g *guest) take() (id string) {
	g.try(func() (err error) {
		var f *frame.Frame
		if len(g.early) > 0 {
			f, g.early = g.early[0], g.early[1:]
		} else if f, err = g.conn.ReadContext(g.ctx); err != nil {
			return err
		}
		if id = "id:" + string(f.Get("ack")); string(f.Body) != g.name {
			return fmt.Errorf("%s got a %s frame with %q", g.name, f.Command, f.Body)
		}
		return nil
	})
	return id
}

func (g *guest) consume(headers ...string) { g.do(frame.Ack, nil, append(headers, g.take())...) }

func (g *guest) ask(method, path, body string) {
	g.try(func() error {
		_, err := g.call(g.ctx, method, "/api"+path, body)
		return err
	})
}

func (s *soak) call(ctx context.Context, method, path, body string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.node.URL(peer.HTTP)+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s %s: %s: %s", method, path, response.Status, answer)
	}
	return string(answer), err
}

func parse(lines []string) (headers []client.Header) {
	for _, line := range lines {
		name, value, _ := strings.Cut(line, ":")
		headers = append(headers, client.Header{Name: name, Value: value})
	}
	return headers
}
