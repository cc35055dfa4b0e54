//go:build linux

package main

import (
	"bytes"
	"net"

	"jmsgate/gateway/stomp/frame"
)

// relayConn serves one client. It writes straight
// to the subscribers' sockets, whose writes do not interleave.
type relayConn struct {
	relay       *relay
	socket      net.Conn
	destination []byte
	messages    []byte
	replies     []byte
	lastID      int64
}

func (c *relayConn) serve() {
	defer func() {
		c.relay.unsubscribe(c.socket)
		_ = c.socket.Close()
	}()
	reader := frame.NewReader(c.socket, frame.Limits{})
	reader.SetVersion(frame.V12)
	for reader.Fill() == nil {
		f, err := reader.Next()
		for ; f != nil; f, err = reader.Next() {
			c.handle(f)
		}
		if err != nil {
			return
		}
		c.flush()
	}
}

func (c *relayConn) handle(f *frame.Frame) {
	switch f.Command {
	case frame.Connect:
		c.replies = append(c.replies, "CONNECTED\nversion:1.2\nserver:relay\n\n\x00"...)
	case frame.Subscribe:
		c.relay.subscribe(string(f.Get("destination")), c.socket)
	case frame.Disconnect:
		c.relay.unsubscribe(c.socket)
	case frame.Send:
		c.copyMessage(f)
	}
	if receipt := f.Get("receipt"); receipt != nil {
		out := frame.AppendCommand(c.replies, frame.Receipt)
		c.replies = frame.AppendBody(frame.AppendHeader(out, frame.V12, "receipt-id", receipt), nil)
	}
}

func (c *relayConn) copyMessage(f *frame.Frame) {
	if destination := f.Get("destination"); !bytes.Equal(destination, c.destination) {
		c.flush()
		c.destination = append(c.destination[:0], destination...)
	}
	c.lastID++
	out := append(c.messages, "MESSAGE\nsubscription:0\n"...)
	for _, header := range f.Headers {
		out = frame.AppendHeader(out, frame.V12, header.Name, header.Value)
	}
	out = frame.AppendIntHeader(out, "message-id", c.lastID)
	out = frame.AppendIntHeader(out, "ack", c.lastID)
	c.messages = frame.AppendBody(out, f.Body)
}

// flush ignores a failed write: the socket's own reader sees the failure too.
func (c *relayConn) flush() {
	if len(c.replies) > 0 {
		_, _ = c.socket.Write(c.replies)
	}
	if len(c.messages) > 0 {
		for _, socket := range c.relay.audience(c.destination, bytes.HasPrefix(c.destination, []byte("/topic/"))) {
			_, _ = socket.Write(c.messages)
		}
	}
	c.replies, c.messages = c.replies[:0], c.messages[:0]
}
