// Package access tests logins, rights and reloads on every protocol.
package access

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"jmsgate/gateway"
	"jmsgate/gateway/config"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	password = "secret"
	// root is a user with every right.
	root      = "- {name: root, password: secret, admin: true}\n"
	listeners = "listeners: ['stomp://127.0.0.1:0', 'ws://127.0.0.1:0', 'amqp://127.0.0.1:0', 'http://127.0.0.1:0']\n"
)

// server is a gateway on an embedded backend, and its log.
type server struct {
	*gateway.Gateway
	t   *testing.T
	dir string

	mu  sync.Mutex
	log bytes.Buffer
}

func start(t *testing.T, yaml string) *server {
	t.Helper()
	s := &server{t: t, dir: t.TempDir()}
	s.start(yaml)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func (s *server) start(yaml string) {
	s.t.Helper()
	var err error
	s.Gateway, err = gateway.Start(s.parse(yaml), slog.New(slog.NewTextHandler(s, nil)))
	must(s.t, err)
}

func (s *server) restart(yaml string) {
	s.t.Helper()
	must(s.t, s.Close())
	s.start(yaml)
}

func (s *server) reload(yaml string) error { return s.Reload(s.parse(yaml)) }

func (s *server) parse(yaml string) *config.Config {
	s.t.Helper()
	if !strings.Contains(yaml, "listeners:") {
		yaml = listeners + yaml
	}
	cfg, err := config.Parse("bridge.yaml", []byte(yaml))
	must(s.t, err)
	cfg.SetDataDir(s.dir)
	return cfg
}

func (s *server) url(scheme string) string {
	for _, l := range s.Listeners() {
		if l.Scheme == scheme {
			return l.String()
		}
	}
	panic("no listener for " + scheme)
}

func (s *server) Write(line []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(line)
}

func (s *server) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

func user(name, rights string) string {
	return fmt.Sprintf("- {name: %s, password: %s, %s}\n", name, password, rights)
}

// patiently turns a hang into a failure.
func patiently(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	return ctx
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("want an error about %q, got %v", words, err)
	}
}
