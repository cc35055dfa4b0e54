package gateway

import (
	"errors"
	"log/slog"
	"sync"
	"testing"
	"time"

	"jmsgate/gateway/config"
	"jmsgate/gateway/stomp/client"
	"jmsgate/semantics"
)

// unreachable answers no send until it is closed.
type unreachable struct {
	semantics.Backend
	waiting, closed chan struct{}
	closeOnce       sync.Once
}

func (u *unreachable) Apply(batch *semantics.Batch, done func(error)) {
	if len(batch.Sends) == 0 {
		u.Backend.Apply(batch, done)
		return
	}
	close(u.waiting)
	go func() {
		<-u.closed
		done(errors.New("the backend is closed"))
	}()
}

func (u *unreachable) Close() error {
	u.closeOnce.Do(func() { close(u.closed) })
	return u.Backend.Close()
}

type unreachableAdapter struct {
	adapter
	backend *unreachable
}

func (a unreachableAdapter) open() (_ semantics.Backend, err error) {
	a.backend.Backend, err = a.adapter.open()
	return a.backend, err
}

func TestStopGivesUpOnABackendOutOfReach(t *testing.T) {
	backend := &unreachable{waiting: make(chan struct{}), closed: make(chan struct{})}
	adapters["unreachable"] = func(cfg *config.Config, b config.Backend, log *slog.Logger) adapter {
		return unreachableAdapter{newEmbedded(cfg, b, log), backend}
	}
	defer delete(adapters, "unreachable")
	cfg := config.Default()
	cfg.Backends[0].Type, cfg.Backends[0].Dir = "unreachable", t.TempDir()
	if err := cfg.SetListeners("stomp://127.0.0.1:0"); err != nil {
		t.Fatal(err)
	}
	g, err := Start(cfg, nil)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := client.Dial(t.Context(), g.Listeners()[0].String(), client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	receipt := conn.NewReceipt()
	conn.Send("/queue/a", nil, receipt)
	answer := make(chan error, 1)
	go func() { answer <- conn.AwaitReceipt(t.Context(), receipt, nil) }()

	<-backend.waiting
	if err := g.stop(time.Millisecond); err != nil {
		t.Error(err)
	}
	if <-answer == nil {
		t.Error("a send that was never stored was confirmed")
	}
}
