package rig

import (
	"slices"
	"strconv"
	"strings"

	"jmsgate/gateway/stomp/frame"
)

// Client is a STOMP connection for one goroutine. Unless a method says otherwise,
// it waits for a receipt, and any surprise fails the test.
type Client struct {
	wire
	// Connected is the gateway's answer to CONNECT.
	Connected *Frame

	t       TB
	gateway *Gateway
	serial  int
	// What has been read and not yet asked for: messages by subscription, and the rest.
	inboxes map[string][]*Frame
	replies []*Frame
}

// Dial opens a connection, and sends nothing.
func (g *Gateway) Dial() *Client {
	g.t.Helper()
	return g.dial(0)
}

func (g *Gateway) dial(listener Listener) *Client {
	g.t.Helper()
	socket := g.socketTo(listener)
	c := &Client{
		wire: wire{socket: socket, reader: frame.NewReader(socket, frame.Limits{MaxHeaderBytes: 1 << 20, MaxHeaders: 10_000})},
		t:    g.t, gateway: g, inboxes: map[string][]*Frame{},
	}
	g.clients = append(g.clients, c)
	return c
}

// Connect speaks STOMP 1.2, unless the headers have an accept-version.
func (g *Gateway) Connect(headers ...string) *Client {
	g.t.Helper()
	return g.ConnectTo(0, headers...)
}

// ConnectTo is Connect on another listener than the first.
func (g *Gateway) ConnectTo(listener Listener, headers ...string) *Client {
	g.t.Helper()
	c := g.dial(listener)
	c.Write("CONNECT", "", append(slices.Clone(headers), "accept-version:1.2", "host:localhost")...)
	c.AwaitConnected()
	return c
}

// AwaitConnected reads CONNECTED, and follows its version from then on.
func (c *Client) AwaitConnected() *Frame {
	c.t.Helper()
	if c.Connected = c.Read(); c.Connected.Command != "CONNECTED" {
		c.t.Fatalf("want CONNECTED, got %v", c.Connected)
	}
	c.version, _ = frame.ParseVersion(c.Connected.Headers["version"])
	c.reader.SetVersion(c.version)
	return c.Connected
}

func (c *Client) newID() string {
	c.serial++
	return strconv.Itoa(c.serial)
}

func (c *Client) file(f *Frame) {
	if id := f.Headers["subscription"]; f.Command == "MESSAGE" {
		c.inboxes[id] = append(c.inboxes[id], f)
	} else {
		c.replies = append(c.replies, f)
	}
}

// Reply returns the next frame that is not a MESSAGE.
func (c *Client) Reply() *Frame {
	c.t.Helper()
	for len(c.replies) == 0 {
		c.file(c.Read())
	}
	reply := c.replies[0]
	c.replies = c.replies[1:]
	return reply
}

// Replies takes all that has been read, is no MESSAGE, and has not been asked for.
func (c *Client) Replies() []*Frame {
	replies := c.replies
	c.replies = nil
	return replies
}

// AwaitReceipt checks that the next reply is that receipt.
func (c *Client) AwaitReceipt(id string) {
	c.t.Helper()
	if reply := c.Reply(); reply.Command != "RECEIPT" || reply.Headers["receipt-id"] != id {
		c.t.Fatalf("want the receipt %q, got %v", id, reply)
	}
}

func (c *Client) request(command, body string, headers []string) (receipt string) {
	receipt = "r" + c.newID()
	c.Write(command, body, append([]string{"receipt:" + receipt}, headers...)...)
	return receipt
}

// Do sends a frame that has no body.
func (c *Client) Do(command string, headers ...string) {
	c.t.Helper()
	c.AwaitReceipt(c.request(command, "", headers))
}

// Sync returns once all earlier frames have had their effect.
func (c *Client) Sync() {
	c.t.Helper()
	c.Write("BEGIN", "", "transaction:sync")
	c.Do("ABORT", "transaction:sync")
}

// Post is Send without a receipt or a wait.
func (c *Client) Post(destination, body string, headers ...string) {
	c.Write("SEND", body, append([]string{"destination:" + destination}, headers...)...)
}

// Send sends one message.
func (c *Client) Send(destination, body string, headers ...string) {
	c.t.Helper()
	c.AwaitReceipt(c.request("SEND", body, append([]string{"destination:" + destination}, headers...)))
}

// SendAll sends a message for each body.
func (c *Client) SendAll(destination string, bodies ...string) {
	c.t.Helper()
	for _, body := range bodies {
		c.Post(destination, body)
	}
	c.Sync()
}

// Begin opens a transaction, and returns the header that names it.
func (c *Client) Begin() string {
	c.t.Helper()
	header := "transaction:tx" + c.newID()
	c.Do("BEGIN", header)
	return header
}

// Disconnect says DISCONNECT, and checks that the gateway confirms it and closes.
func (c *Client) Disconnect() {
	c.t.Helper()
	c.Do("DISCONNECT")
	c.ExpectEnd()
}

// ExpectEnd checks that the gateway closes without another reply.
func (c *Client) ExpectEnd() {
	c.t.Helper()
	if c.readToEnd(); len(c.replies) > 0 {
		c.t.Errorf("want the connection closed, got %v", c.replies[0])
	}
}

// ExpectError checks that the next reply is an ERROR that mentions each word, in
// any letter case, and that the connection then ends.
func (c *Client) ExpectError(words ...string) *Frame {
	c.t.Helper()
	reply := c.Reply()
	if reply.Command != "ERROR" || reply.Headers["message"] == "" {
		c.t.Fatalf("want an ERROR about %q, got %v", words, reply)
	}
	for _, word := range words {
		if !strings.Contains(strings.ToLower(reply.Headers["message"]+reply.Body), strings.ToLower(word)) {
			c.t.Errorf("want an ERROR about %q, got %q", word, reply.Headers["message"])
		}
	}
	c.ExpectEnd()
	return reply
}

// ExpectRefusal sends a frame, and checks that it gets an ERROR that mentions word.
func (c *Client) ExpectRefusal(word, command string, headers ...string) {
	c.t.Helper()
	receipt := c.request(command, "", headers)
	c.ExpectError(word).Has("receipt-id:" + receipt)
}
