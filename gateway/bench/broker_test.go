package bench

import (
	"bytes"
	"net"
	"strings"
	"sync"
	"testing"

	"jmsgate/gateway/stomp/frame"
)

// broker is just enough of a STOMP server to run against, with faults on demand.
type broker struct {
	// tamper turns the nth SEND, from 0, into what is delivered for it.
	tamper          func(n int, m message) []message
	ignoreSelectors bool
	refuseSends     bool

	mu          sync.Mutex
	subscribers []subscriber
	sends, turn int
	seen        map[frame.Command][]*frame.Frame
}

type subscriber struct {
	socket   net.Conn
	selector string
}

type message struct {
	shard string
	body  []byte
}

func (b *broker) start(t *testing.T) (url string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	b.seen = map[frame.Command][]*frame.Frame{}
	var running sync.WaitGroup
	running.Go(func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			running.Go(func() { b.serve(socket) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		running.Wait()
	})
	return "stomp://" + listener.Addr().String()
}

func (b *broker) frames(command frame.Command) []*frame.Frame {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.seen[command]
}

func (b *broker) serve(socket net.Conn) {
	reader := frame.NewReader(socket, frame.Limits{})
	for reader.Fill() == nil {
		for f, _ := reader.Next(); f != nil; f, _ = reader.Next() {
			b.handle(socket, f.Clone())
		}
	}
	_ = socket.Close()
}

func (b *broker) handle(socket net.Conn, f *frame.Frame) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.seen[f.Command] = append(b.seen[f.Command], f)
	switch {
	case f.Command == frame.Connect:
		say(socket, "CONNECTED\nversion:1.2\nserver:fake\n\n\x00")
	case f.Command == frame.Subscribe:
		b.subscribers = append(b.subscribers, subscriber{socket, string(f.Get("selector"))})
	case f.Command == frame.Send && b.refuseSends:
		say(socket, "ERROR\nmessage:disk full\n\n\x00")
		return
	case f.Command == frame.Send:
		b.route(f)
	}
	if receipt := f.Get("receipt"); receipt != nil {
		say(socket, "RECEIPT\nreceipt-id:"+string(receipt)+"\n\n\x00")
	}
}

func (b *broker) route(send *frame.Frame) {
	messages := []message{{string(send.Get(selectorHeader)), send.Body}}
	if b.tamper != nil {
		messages = b.tamper(b.sends, messages[0])
	}
	b.sends++
	for _, m := range messages {
		audience := b.matching(m)
		if bytes.HasPrefix(send.Get("destination"), []byte("/queue/")) {
			b.turn++
			audience = audience[b.turn%len(audience):][:1]
		}
		out := frame.AppendIntHeader([]byte("MESSAGE\nack:1\n"), "content-length", int64(len(m.body)))
		for _, s := range audience {
			say(s.socket, string(frame.AppendBody(out, m.body)))
		}
	}
}

func (b *broker) matching(m message) (matches []subscriber) {
	for _, s := range b.subscribers {
		if s.selector == "" || b.ignoreSelectors || strings.HasSuffix(s.selector, "'"+m.shard+"'") {
			matches = append(matches, s)
		}
	}
	return matches
}

// say ignores a client that has gone, as one does after a fault.
func say(socket net.Conn, text string) { _, _ = socket.Write([]byte(text)) }
