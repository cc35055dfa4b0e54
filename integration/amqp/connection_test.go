package amqp_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/Azure/go-amqp"

	"jmsgate/adapters/embedded"
	server "jmsgate/gateway/amqp"
	"jmsgate/gateway/amqp/codec"
	"jmsgate/gateway/dialect"
	"jmsgate/integration/internal/rig"
	"jmsgate/internal/selfsigned"
	"jmsgate/semantics"
)

// standAlone runs the front end by itself. stop returns its log.
func standAlone(t *testing.T, idleTimeout time.Duration) (dial func() net.Conn, stop func() string) {
	t.Parallel()
	store, err := embedded.Open(embedded.Options{Dir: t.TempDir()})
	check(t, err)
	broker, err := semantics.Start(semantics.Options{
		Backends: map[string]semantics.Backend{"": store}, Limits: semantics.DefaultLimits(), Log: slog.New(slog.DiscardHandler),
	})
	check(t, err)
	var log bytes.Buffer
	s := server.NewServer(broker, server.Options{IdleTimeout: idleTimeout, Log: slog.New(slog.NewTextHandler(&log, nil))})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	served := make(chan error, 1)
	go func() { served <- s.Serve(listener, dialect.Default()) }()
	t.Cleanup(func() {
		s.Shutdown()
		broker.Close()
		check(t, errors.Join(<-served, store.Close()))
	})
	return func() net.Conn {
			socket, err := net.Dial("tcp", listener.Addr().String())
			check(t, err)
			return socket
		}, func() string {
			s.Shutdown()
			return log.String()
		}
}

func TestAnotherProtocolGetsTheHeaderAndALogLine(t *testing.T) {
	dial, stop := standAlone(t, 0)
	greetings := map[string]string{
		"AMQP 0-9-1": "AMQP\x00\x00\x09\x01", "OpenWire": "\x00\x00\x01\x52\x01ActiveMQ\x00\x00\x00\x0c", "Artemis": "ARTEMIS",
		"STOMP": "CONNECT\n\n\x00", "not a protocol header": "?",
	}
	for _, greeting := range greetings {
		w := onSocket(t, dial())
		w.write([]byte(greeting))
		answer, err := io.ReadAll(w.socket)
		check(t, err)
		expect(t, string(answer), codec.SASLHeader)
		w.socket.Close()
	}
	log := stop()
	for name := range greetings {
		if strings.Count(log, "\n") != len(greetings) || !strings.Contains(log, name) {
			t.Errorf("the log lacks one line on %s:\n%s", name, log)
		}
	}
}

func TestASilentClientIsClosed(t *testing.T) {
	dial, _ := standAlone(t, 400*time.Millisecond)
	w, start := onSocket(t, dial()), time.Now()
	expect(t, w.open()[4], number(200))
	w.expectClose(amqp.ErrCondResourceLimitExceeded, "heart-beat")
	if waited := time.Since(start); waited < 400*time.Millisecond {
		t.Errorf("it was closed after %s", waited)
	}
}

func TestAnIdleClientGetsHeartBeats(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		w := dial(t, g, codec.NewString("raw"), nil, nil, nil, number(50))
		beats := make([]byte, 3*8)
		_, err := io.ReadFull(w.socket, beats)
		check(t, err)
		if beat := codec.AppendHeartBeat(nil); !bytes.Equal(beats, bytes.Repeat(beat, 3)) {
			t.Errorf("got % x", beats)
		}
	})
}

func TestLogins(t *testing.T) {
	onEmbedded(t, "users: [{name: shop, password: secret}]", func(t *testing.T, g *rig.Gateway) {
		connectWith(t, g, &amqp.ConnOptions{SASLType: amqp.SASLTypePlain("shop", "secret")}).send(g.Name("q"), text("a"))
		for _, sasl := range []amqp.SASLType{amqp.SASLTypePlain("shop", "wrong"), amqp.SASLTypeAnonymous(), nil} {
			if conn, err := amqp.NewConn(patient(t), g.Socket(), &amqp.ConnOptions{SASLType: sasl}); err == nil {
				conn.Close()
				t.Error("a client got in without the password")
			}
		}
	})
}

func TestTLS(t *testing.T) {
	t.Parallel()
	cert, key, err := selfsigned.Write(t.TempDir())
	check(t, err)
	g := rig.Start(t, fmt.Sprintf("listeners: [{url: 'amqps://127.0.0.1:0', tls: {cert: %q, key: %q}}]", cert, key), rig.Embedded)
	pem, err := os.ReadFile(cert)
	check(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(pem)
	w := onSocket(t, tls.Client(g.Socket(), &tls.Config{RootCAs: roots, ServerName: "localhost"}))
	w.open()
	expect(t, labels(filled(w.begin(wideWindow), g, "a").drain(1, 0, 1)...), "a")
}

func TestAContainerIDIsHeldAloneOnlyOnRequest(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		dial(t, g)
		dial(t, g)
		sole := []codec.Value{codec.NewString("sole"), 8: codec.NewSymbols("sole-connection-for-container")}
		first, second := dial(t, g, sole...), onSocket(t, g.Socket())
		expect(t, second.open(sole...)[9].Get("amqp:connection-establishment-failed"), yes)
		refusal := second.await(codec.CloseFrame)[0]
		second.expectError(refusal, amqp.ErrCondInvalidField, "in use")
		_, list := refusal.Described()
		expect(t, fieldsOf(list)[2].Get("invalid-field"), codec.NewSymbol("container-id"))

		first.say(codec.CloseFrame)
		first.await(codec.CloseFrame)
		dial(t, g, sole...)
	})
}

func TestShutdownLetsClientsReconnect(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		qpid, other := dialAsQpid(t, g), dial(t, g)
		g.Stop()
		qpid.expectClose(amqp.ErrCondConnectionForced, "shutting down")
		unsaid, err := io.ReadAll(other.socket)
		check(t, err)
		expect(t, string(unsaid), "")
	})
}
