package gateway_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"jmsgate/gateway"
	"jmsgate/gateway/config"
	"jmsgate/gateway/stomp/client"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const anyPort = "stomp://127.0.0.1:0"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newConfig(t *testing.T, yaml string, urls ...string) *config.Config {
	t.Helper()
	cfg, err := config.Parse("test.yaml", []byte(yaml))
	check(t, err)
	cfg.SetDataDir(filepath.Join(t.TempDir(), "data"))
	check(t, cfg.SetListeners(urls...))
	return cfg
}

func start(t *testing.T, cfg *config.Config) *gateway.Gateway {
	t.Helper()
	g, err := gateway.Start(cfg, nil)
	check(t, err)
	t.Cleanup(func() { check(t, g.Close()) })
	return g
}

func dial(t *testing.T, listener config.Listener) *client.Conn {
	t.Helper()
	conn, err := client.Dial(t.Context(), listener.String(), client.Options{})
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

func send(t *testing.T, listener config.Listener, destination, body string) error {
	conn := dial(t, listener)
	defer conn.Close()
	receipt := conn.NewReceipt()
	conn.Send(destination, []byte(body), receipt)
	return conn.AwaitReceipt(t.Context(), receipt, nil)
}

func expectBody(t *testing.T, listener config.Listener, destination, want string) {
	t.Helper()
	conn := dial(t, listener)
	defer conn.Close()
	conn.Subscribe("1", destination)
	check(t, conn.Flush())
	message, err := conn.Read()
	check(t, err)
	if string(message.Body) != want {
		t.Errorf("got %q, want %q", message.Body, want)
	}
}

// freeURL names a port that was free a moment ago.
func freeURL(t *testing.T) string {
	t.Helper()
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer socket.Close()
	return fmt.Sprint("stomp://", socket.Addr())
}

func TestListenersShareOneBroker(t *testing.T) {
	listeners := start(t, newConfig(t, "", anyPort, anyPort)).Listeners()
	check(t, send(t, listeners[0], "/queue/a", "across"))
	expectBody(t, listeners[1], "/queue/a", "across")
}

func TestCloseFreesThePortAndTheFolderAndKeepsMessages(t *testing.T) {
	cfg := newConfig(t, "", anyPort)
	first := start(t, cfg)
	check(t, send(t, first.Listeners()[0], "/queue/a", "kept"))
	check(t, first.Close())

	cfg.Listeners = first.Listeners()
	expectBody(t, start(t, cfg).Listeners()[0], "/queue/a", "kept")
}

func TestAPortInUseLeavesNothingBehind(t *testing.T) {
	taken := start(t, newConfig(t, "", anyPort)).Listeners()[0].String()
	free := freeURL(t)
	cfg := newConfig(t, "", free, taken)
	_, err := gateway.Start(cfg, nil)
	if !errors.Is(err, syscall.EADDRINUSE) || !strings.Contains(err.Error(), taken) {
		t.Errorf("got %v, want %s in use", err, taken)
	}
	if _, err := os.Stat(cfg.Backends[0].Dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the data folder was made: %v", err)
	}
	start(t, newConfig(t, "", free))
}

func TestAFolderInUseLeavesThePortFree(t *testing.T) {
	running := newConfig(t, "", anyPort)
	start(t, running)
	free := freeURL(t)
	cfg := newConfig(t, "", free)
	cfg.Backends = running.Backends
	if _, err := gateway.Start(cfg, nil); err == nil || !strings.HasPrefix(err.Error(), "backend local: ") {
		t.Errorf("got %v, want an error of the backend", err)
	}
	start(t, newConfig(t, "", free))
}

func TestTheConfigReachesTheBroker(t *testing.T) {
	cfg := newConfig(t, "{auto_create: false, declare: [/queue/a], limits: {max_message_size: 4B}}", anyPort)
	listener := start(t, cfg).Listeners()[0]
	check(t, send(t, listener, "/queue/a", "fits"))
	if send(t, listener, "/queue/a", "too long") == nil {
		t.Error("a message over the size limit was confirmed")
	}
	if send(t, listener, "/queue/b", "fits") == nil {
		t.Error("a message to an undeclared queue was confirmed")
	}
}
