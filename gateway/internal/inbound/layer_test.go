package inbound

import (
	"crypto/tls"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"jmsgate/gateway/websocket"
	"jmsgate/internal/selfsigned"
)

func TestAnUnfinishedHandshakeEndsInTimeOrAtShutdown(t *testing.T) {
	for greeting, layer := range map[string]Layer{"\x16\x03\x01": TLSLayer(&tls.Config{}), "GET / HT": WebSocketLayer(websocket.Origins{})} {
		for shutdown, want := range map[time.Duration]time.Duration{time.Second: time.Second, time.Hour: handshakeTimeout} {
			synctest.Test(t, func(t *testing.T) {
				var log strings.Builder
				server := NewServer(STOMP, 1<<30, slog.New(slog.NewTextHandler(&log, nil)))
				near, far := net.Pipe()
				go io.WriteString(near, greeting) //nolint:errcheck // without it the log stays empty
				go io.Copy(io.Discard, near)      //nolint:errcheck // it ends with the connection
				defer time.AfterFunc(shutdown, server.Shutdown).Stop()
				start := time.Now()
				server.ServeConn(far, func(*Conn) { t.Error("it was served") }, layer)
				if took := time.Since(start); took != want || strings.Contains(log.String(), "not finished within") != (want == handshakeTimeout) {
					t.Errorf("%s ended after %s, want %s; the log has %q", layer.Protocol, took, want, &log)
				}
			})
		}
	}
}

func TestTLSRecordsAreSmall(t *testing.T) {
	certFile, keyFile, _ := selfsigned.Write(t.TempDir())
	pair, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		t.Fatal(err)
	}
	const size = 1 << 20
	near, far := net.Pipe()
	defer near.Close()
	go NewServer(STOMP, 1<<30, slog.Default()).ServeConn(far,
		func(c *Conn) { _, _ = c.Socket().Write(make([]byte, size)) }, TLSLayer(&tls.Config{Certificates: []tls.Certificate{pair}}))
	client, record := tls.Client(near, &tls.Config{InsecureSkipVerify: true}), make([]byte, size)
	for total := 0; total < size; {
		n, err := client.Read(record)
		if total += n; err != nil || n > 8192 {
			t.Fatalf("a record of %d bytes, %v", n, err)
		}
	}
}
