// Package amqp_test tries the AMQP 1.0 front end through real sockets, with Azure's
// go-amqp and with raw frames. Most cases run on every backend of the rig.
package amqp_test

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/Azure/go-amqp"

	"jmsgate/integration/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	listeners     = "listeners: [{url: 'amqp://127.0.0.1:0'}, {url: 'stomp://127.0.0.1:0'}]\n"
	stompListener = 1
)

func onEach(t *testing.T, config string, test func(*testing.T, *rig.Gateway)) {
	rig.Run(t, listeners+config, test)
}

// onEmbedded is for a case in which the backend plays no part.
func onEmbedded(t *testing.T, config string, test func(*testing.T, *rig.Gateway)) {
	rig.RunOn(t, []rig.Backend{rig.Embedded}, listeners+config, test)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t testing.TB, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %.300v (%[1]T), want %.300v (%[2]T)", got, want)
	}
}

func expectCondition(t *testing.T, err error, condition amqp.ErrCond, word string) {
	t.Helper()
	if remote, ok := errors.AsType[*amqp.Error](err); !ok || remote.Condition != condition || !strings.Contains(remote.Description, word) {
		t.Fatalf("got %v, want %s with %q", err, condition, word)
	}
}

// client is a go-amqp connection with one session. It fails the test itself.
type client struct {
	t       *testing.T
	ctx     context.Context
	conn    *amqp.Conn
	session *amqp.Session
}

func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func connect(t *testing.T, g *rig.Gateway) *client {
	t.Helper()
	return connectWith(t, g, &amqp.ConnOptions{SASLType: amqp.SASLTypeAnonymous()})
}

func connectWith(t *testing.T, g *rig.Gateway, options *amqp.ConnOptions) *client {
	t.Helper()
	c := &client{t: t, ctx: patient(t)}
	var err error
	c.conn, err = amqp.NewConn(c.ctx, g.Socket(), options)
	check(t, err)
	t.Cleanup(func() { c.conn.Close() })
	c.session, err = c.conn.NewSession(c.ctx, nil)
	check(t, err)
	return c
}

func (c *client) sender(address string, options *amqp.SenderOptions) *amqp.Sender {
	c.t.Helper()
	sender, err := c.session.NewSender(c.ctx, address, options)
	check(c.t, err)
	return sender
}

func text(body string) *amqp.Message {
	return &amqp.Message{Header: &amqp.MessageHeader{Durable: true, Priority: 4}, Value: body}
}

func with(m *amqp.Message, name string, value any) *amqp.Message {
	m.ApplicationProperties = map[string]any{name: value}
	return m
}

func (c *client) send(address string, messages ...*amqp.Message) {
	c.t.Helper()
	sender := c.sender(address, nil)
	for _, m := range messages {
		check(c.t, sender.Send(c.ctx, m, nil))
	}
	check(c.t, sender.Close(c.ctx))
}

type receiver struct {
	*amqp.Receiver
	*client
}

func (c *client) receiver(address string, options *amqp.ReceiverOptions) receiver {
	c.t.Helper()
	r, err := c.session.NewReceiver(c.ctx, address, options)
	check(c.t, err)
	return receiver{r, c}
}

func (r receiver) next() *amqp.Message {
	r.t.Helper()
	m, err := r.Receive(r.ctx, nil)
	check(r.t, err)
	return m
}

// take accepts text messages, which must be these, and returns the last.
func (r receiver) take(bodies ...string) (m *amqp.Message) {
	r.t.Helper()
	for _, body := range bodies {
		m = r.next()
		expect(r.t, m.Value, body)
		check(r.t, r.AcceptMessage(r.ctx, m))
	}
	return m
}
