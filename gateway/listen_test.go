package gateway_test

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/Azure/go-amqp"
	"github.com/coder/websocket"

	"jmsgate/gateway"
	"jmsgate/gateway/config"
	"jmsgate/gateway/stomp/client"
	"jmsgate/internal/selfsigned"
)

var stompSchemes = []string{"stomp", "stomp+tls", "ws", "wss"}

// logLines is a log that a test can wait on.
type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

// listening is a gateway with one listener, which wants a client certificate if it has TLS.
type listening struct {
	*gateway.Gateway
	config.Listener
	t       *testing.T
	options client.Options
	log     logLines
}

func listen(t *testing.T, scheme, settings string) listening {
	cert, key, err := selfsigned.Write(t.TempDir())
	check(t, err)
	if (config.Listener{Scheme: scheme}).IsSecure() {
		settings = fmt.Sprintf("tls: {cert: %q, key: %q, client_ca: %[1]q}, ", cert, key) + settings
	}
	cfg, err := config.Parse("test.yaml", fmt.Appendf(nil, "listeners: [{url: '%s://127.0.0.1:0', %s}]", scheme, settings))
	check(t, err)
	cfg.SetDataDir(filepath.Join(t.TempDir(), "data"))
	l := listening{t: t, log: make(logLines, 100)}
	l.options.TLS, err = config.ClientTLS(cert, cert, key)
	check(t, err)
	l.Gateway, err = gateway.Start(cfg, slog.New(slog.NewTextHandler(l.log, &slog.HandlerOptions{Level: slog.LevelWarn})))
	check(t, err)
	t.Cleanup(func() { check(t, l.Close()) })
	l.Listener = l.Listeners()[0]
	return l
}

func (l listening) dial(headers ...client.Header) *client.Conn {
	l.options.Headers = headers
	conn, err := client.Dial(l.t.Context(), l.String(), l.options)
	check(l.t, err)
	l.t.Cleanup(func() { conn.Close() })
	return conn
}

func (l listening) expectLog(want string) {
	l.t.Helper()
	if line := <-l.log; !strings.Contains(line, want) || strings.Contains(line, "secret") {
		l.t.Errorf("the log has %q, want %q", line, want)
	}
}

func onEachTransport(t *testing.T, test func(*testing.T, listening)) {
	for _, scheme := range stompSchemes {
		t.Run(scheme, func(t *testing.T) { test(t, listen(t, scheme, "")) })
	}
}

func TestBodiesOfAnySizeCrossEachTransport(t *testing.T) {
	bodies := [][]byte{{}, []byte("café"), {0, 0xff, '\n', '\n'}, bytes.Repeat([]byte("é"), 20_000), bytes.Repeat([]byte{0xfe, 0}, 1<<20), []byte("last")}
	onEachTransport(t, func(t *testing.T, l listening) {
		conn := l.dial()
		for _, body := range bodies {
			conn.Send("/queue/a", body)
		}
		conn.Subscribe("1", "/queue/a")
		check(t, conn.Flush())
		for i, want := range bodies {
			if message, err := conn.Read(); err != nil || !bytes.Equal(message.Body, want) {
				t.Fatalf("message %d differs: %v", i, err)
			}
		}
		check(t, conn.Disconnect(t.Context()))
	})
}

func TestASilentClientIsToldOnEachTransport(t *testing.T) {
	onEachTransport(t, func(t *testing.T, l listening) {
		t.Parallel()
		// The body grows the connection's buffer, which is given back during the silence.
		conn, start := l.dial(client.Header{Name: "heart-beat", Value: "400,0"}), time.Now()
		conn.Send("/queue/a", make([]byte, 100_000))
		check(t, conn.Flush())
		_, err := conn.Read()
		expectError(t, err, "no heart-beat or frame for 1.2s")
		if silent := time.Since(start); silent < 1200*time.Millisecond {
			t.Errorf("it was dropped after %s", silent)
		}
	})
}

func TestAnErrorOutrunsUnreadInputOnEachTransport(t *testing.T) {
	onEachTransport(t, func(t *testing.T, l listening) {
		conn := l.dial()
		conn.Subscribe("1", "/queue/a", client.Header{Name: "selector", Value: "a = = 1"})
		conn.Send("/queue/a", make([]byte, 8<<20))
		check(t, conn.Flush())
		_, err := conn.Read()
		expectError(t, err, "selector")
	})
}

func TestShutdownClosesWithoutAnErrorFrameOnEachTransport(t *testing.T) {
	onEachTransport(t, func(t *testing.T, l listening) {
		conn := l.dial()
		go l.Close()
		_, err := conn.Read()
		expectError(t, err, "the server closed the connection")
	})
}

func TestTLSNeedsTheClientsCertificate(t *testing.T) {
	for _, scheme := range []string{"stomp+tls", "wss"} {
		l := listen(t, scheme, "")
		l.options.TLS.Certificates = nil
		_, err := client.Dial(t.Context(), l.String(), l.options)
		expectError(t, err, "certificate required")
		l.expectLog("a TLS handshake failed")
	}
}

func TestAMQPIsServedWithAndWithoutTLS(t *testing.T) {
	for _, scheme := range []string{"amqp", "amqps"} {
		l := listen(t, scheme, "")
		conn, err := amqp.Dial(t.Context(), l.String(), &amqp.ConnOptions{TLSConfig: l.options.TLS, SASLType: amqp.SASLTypeAnonymous()})
		check(t, err)
		check(t, conn.Close())
	}
}

func TestAListenerHasItsOwnDialect(t *testing.T) {
	conn := listen(t, "ws", "dialect: artemis, server: Old/1.0, queue_prefixes: work.").dial()
	conn.Send("work.a", []byte("waits"))
	conn.Subscribe("1", "/queue/a")
	check(t, conn.Flush())
	if message, err := conn.Read(); err != nil || string(message.Body) != "waits" || conn.Server() != "Old/1.0" {
		t.Errorf("got %v and %v from %s", message, err, conn.Server())
	}
}

func TestTheWrongProtocolIsNamedInTheLog(t *testing.T) {
	const connect, get = "CONNECT\npasscode:secret\n\n\x00", "GET / HTTP/1.1\r\nHost: a\r\n\r\n"
	for _, c := range []struct{ scheme, greeting, want string }{
		{"stomp", get, "speaks WebSocket where STOMP is expected"},
		{"stomp", "\x16\x03\x01\x00\xf0\x01\x00", "speaks TLS where STOMP"},
		{"stomp", "AMQP\x03\x01\x00\x00", "amqp:// listener"},
		{"stomp", "\x00\x00\x01\x52\x01ActiveMQ\x00", "Qpid JMS"},
		{"stomp", "\x10\x10\x00\x04MQTT\x04", "speaks MQTT"},
		{"stomp+tls", connect, "speaks STOMP where TLS"},
		{"wss", get, "speaks WebSocket where TLS"},
		{"ws", connect, "speaks STOMP where WebSocket"},
		{"ws", "\x16\x03\x01\x00\xf0\x01\x00", "speaks TLS where WebSocket"},
		{"ws", "AMQP\x03\x01\x00\x00", "speaks AMQP 1.0 where WebSocket"},
		{"ws", get, "neither plain HTTP nor SockJS"},
		{"amqp", connect, "speaks STOMP where AMQP 1.0"},
	} {
		l := listen(t, c.scheme, "")
		socket, err := net.Dial("tcp", l.Address.String())
		check(t, err)
		_, err = io.WriteString(socket, c.greeting)
		check(t, err)
		l.expectLog(c.want)
		check(t, socket.Close())
	}
}

func TestOnlyAListedPageConnects(t *testing.T) {
	l := listen(t, "ws", "origins: ['HTTPS://shop.test:443/']")
	from := func(origin string) (*websocket.Conn, *http.Response, error) {
		return websocket.Dial(t.Context(), l.String(), &websocket.DialOptions{
			HTTPHeader: http.Header{"Origin": {origin}}, Subprotocols: []string{"v10.stomp", "v12.stomp"},
		})
	}
	if _, answer, _ := from("https://other.test"); answer.StatusCode != http.StatusForbidden {
		t.Errorf("another page got %s", answer.Status)
	}
	l.expectLog("add it to the listener's origins")
	page, _, err := from("https://shop.test")
	check(t, err)
	defer func() { _ = page.CloseNow() }()
	if page.Subprotocol() != "v12.stomp" {
		t.Errorf("the subprotocol is %q", page.Subprotocol())
	}
}

func TestEachFrameAndBeatIsOneWebSocketMessage(t *testing.T) {
	l := listen(t, "ws", "")
	page, _, err := websocket.Dial(t.Context(), l.String()+"/any/path", nil)
	check(t, err)
	defer func() { _ = page.CloseNow() }()
	page.SetReadLimit(-1)
	large := strings.Repeat("€", 100_000)
	input := "CONNECT\naccept-version:1.2\nheart-beat:0,100\n\n\x00"
	for _, body := range []string{"text", "\xff", large, "more"} {
		input += "SEND\ndestination:/queue/a\n\n" + body + "\x00"
	}
	check(t, page.Write(t.Context(), websocket.MessageBinary, []byte(input+"SUBSCRIBE\nid:1\ndestination:/queue/a\n\n\x00")))
	for _, ending := range []string{"\n\n\x00", "\ntext\x00", "\n\xff\x00", large + "\x00", "\nmore\x00", "\n"} {
		kind, message, err := page.Read(t.Context())
		for string(message) == "\n" && ending != "\n" {
			kind, message, err = page.Read(t.Context())
		}
		check(t, err)
		frames, binary := bytes.Count(message, []byte{0}), kind == websocket.MessageBinary
		if !bytes.HasSuffix(message, []byte(ending)) || frames != strings.Count(ending, "\x00") || binary != strings.Contains(ending, "\xff") {
			t.Fatalf("got %v %.200q, want one that ends with %.20q", kind, message, ending)
		}
	}
	go l.Close()
	for err == nil {
		_, _, err = page.Read(t.Context())
	}
	if websocket.CloseStatus(err) != websocket.StatusGoingAway {
		t.Errorf("a shutdown gave %v", err)
	}
}
