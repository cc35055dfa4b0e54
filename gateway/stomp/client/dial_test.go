package client_test

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

func TestDialSendsTheLoginOfTheURL(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	dialled := make(chan *client.Conn)
	go func() {
		conn, err := client.Dial(t.Context(), "stomp://ann:a%2Fb:c@"+listener.Addr().String(),
			client.Options{Host: "shop", Headers: []client.Header{{Name: "client-id", Value: "till"}}})
		if err != nil {
			t.Error(err)
		}
		dialled <- conn
	}()
	socket, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	s := newServer(t, socket)
	s.expect("CONNECT\nclient-id:till\naccept-version:1.0,1.1,1.2\nhost:shop\nheart-beat:0,0\nlogin:ann\npasscode:a/b:c\n\n")
	s.say("CONNECTED\nversion:1.1\nserver:test/1\n\n\x00")
	if conn := <-dialled; conn == nil || conn.Version() != frame.V11 || conn.Server() != "test/1" || conn.Close() != nil {
		t.Errorf("got %+v", conn)
	}
}

func TestBadURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, url := range []string{
		"http://ann:hunter2@127.0.0.1:1",
		"ann:hunter2@127.0.0.1:1",
		"stomp://ann:hunter2@",
		"stomp://ann:hunter2%zz@127.0.0.1:1",
		"stomp://ann:hunter2/x@127.0.0.1:1",
		"stomp://127.0.0.1:1/hunter2@127.0.0.1:1",
		"stomp://127.0.0.1:1#hunter2@127.0.0.1:1",
	} {
		_, err := client.Dial(t.Context(), url, client.Options{})
		if err == nil || !strings.Contains(err.Error(), "the URL must be") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", url, err)
		}
	}
}

func TestFailedHandshake(t *testing.T) {
	options := client.Options{Passcode: "hunter2", Versions: []frame.Version{frame.V12}, HeartBeat: 1e9}
	for reply, want := range map[string]string{
		"ERROR\nmessage:no hunter2\n\npasscode:hunter2\x00": "the server said: no xxxxx: passcode:xxxxx",
		"ERROR\nhunter2\n\n\x00":                            "has no colon",
		"CONNECTED\n\n\x00":                                 `version "1.0", which was not offered`,
		"CONNECTED\nversion:1.2\nheart-beat:5\n\n\x00":      "is not two numbers",
		"RECEIPT\n\n\x00":                                   "answered CONNECT with RECEIPT",
		"HTTP/1.1 400 Bad Request\r\n":                      "looks like HTTP",
	} {
		_, _, err := handshake(t, options, reply)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", reply, err, want)
		}
	}
}

func TestPasscodeCannotInjectAHeader(t *testing.T) {
	near, _ := net.Pipe()
	_, err := client.Connect(t.Context(), near, client.Options{Passcode: "a\nclient-id:b"})
	if want := `header "passcode" holds a character that CONNECT cannot carry`; err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestHandshakeEndsWithItsContext(t *testing.T) {
	near, far := net.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	s := newServer(t, far)
	s.play(func() {
		s.take()
		cancel()
	})
	if _, err := client.Connect(ctx, near, client.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
