package access

import (
	"crypto/tls"
	"net/http"
	"strings"

	"github.com/Azure/go-amqp"

	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

// login is empty for a client that gives none.
type login struct {
	user, password, clientID string
	tls                      *tls.Config
}

func as(user string) login { return login{user: user, password: password} }

// stompClient keeps the messages that come while it waits for a receipt.
type stompClient struct {
	*client.Conn
	s     *server
	inbox []*frame.Frame
}

func (s *server) dialSTOMP(scheme string, l login) (*stompClient, error) {
	conn, err := client.Dial(patiently(s.t), s.url(scheme), client.Options{
		Login: l.user, Passcode: l.password, TLS: l.tls, Headers: []client.Header{{Name: "client-id", Value: l.clientID}},
	})
	if err != nil {
		return nil, err
	}
	s.t.Cleanup(func() { _ = conn.Close() })
	return &stompClient{Conn: conn, s: s}, nil
}

func (s *server) connect(l login) *stompClient {
	s.t.Helper()
	c, err := s.dialSTOMP("stomp", l)
	must(s.t, err)
	return c
}

// try sends a frame, with headers as name:value, and waits for its receipt.
func (c *stompClient) try(command frame.Command, body string, headers ...string) error {
	all := []client.Header{c.NewReceipt()}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ":")
		all = append(all, client.Header{Name: name, Value: value})
	}
	c.Write(command, []byte(body), all...)
	return c.AwaitReceipt(patiently(c.s.t), all[0], func(f *frame.Frame) error {
		c.inbox = append(c.inbox, f.Clone())
		return nil
	})
}

func (c *stompClient) send(to, body string, headers ...string) {
	c.s.t.Helper()
	must(c.s.t, c.try(frame.Send, body, append(headers, "destination:"+to)...))
}

func (c *stompClient) subscribe(from string, headers ...string) *stompClient {
	c.s.t.Helper()
	must(c.s.t, c.try(frame.Subscribe, "", append(headers, "destination:"+from, "id:"+from)...))
	return c
}

func (c *stompClient) next() (*frame.Frame, error) {
	if len(c.inbox) > 0 {
		f := c.inbox[0]
		c.inbox = c.inbox[1:]
		return f, nil
	}
	f, err := c.ReadContext(patiently(c.s.t))
	if err != nil {
		return nil, err
	}
	return f.Clone(), nil
}

// expect checks the bodies of the next messages, and returns the last.
func (c *stompClient) expect(bodies ...string) (f *frame.Frame) {
	c.s.t.Helper()
	for _, body := range bodies {
		var err error
		if f, err = c.next(); err != nil || string(f.Body) != body {
			c.s.t.Fatalf("want the message %q, got %+v, %v", body, f, err)
		}
	}
	return f
}

func (c *stompClient) expectEnd(words string) {
	c.s.t.Helper()
	_, err := c.next()
	expectError(c.s.t, err, words)
}

func (c *stompClient) leave() {
	c.s.t.Helper()
	must(c.s.t, c.Disconnect(patiently(c.s.t)))
}

func (s *server) dialAMQP(scheme string, l login) (*amqp.Conn, *amqp.Session, error) {
	options := &amqp.ConnOptions{ContainerID: l.clientID, TLSConfig: l.tls, SASLType: amqp.SASLTypeAnonymous()}
	if l.user != "" {
		options.SASLType = amqp.SASLTypePlain(l.user, l.password)
	} else if l.tls != nil {
		options.SASLType = amqp.SASLTypeExternal("")
	}
	conn, err := amqp.Dial(patiently(s.t), s.url(scheme), options)
	if err != nil {
		return nil, nil, err
	}
	s.t.Cleanup(func() { _ = conn.Close() })
	session, err := conn.NewSession(patiently(s.t), nil)
	return conn, session, err
}

func (s *server) sendAMQP(scheme string, l login, to string, m *amqp.Message) error {
	_, session, err := s.dialAMQP(scheme, l)
	if err != nil {
		return err
	}
	sender, err := session.NewSender(patiently(s.t), to, nil)
	if err != nil {
		return err
	}
	return sender.Send(patiently(s.t), m, nil)
}

func (s *server) receiver(l login, from string) *amqp.Receiver {
	s.t.Helper()
	_, session, err := s.dialAMQP("amqp", l)
	must(s.t, err)
	receiver, err := session.NewReceiver(patiently(s.t), from, nil)
	must(s.t, err)
	return receiver
}

func (s *server) api(scheme string, l login) *api.Client {
	transport := &http.Transport{TLSClientConfig: l.tls, DisableKeepAlives: true}
	return &api.Client{URL: s.url(scheme), User: l.user, Password: l.password, HTTP: &http.Client{Transport: transport}}
}

// send sends a message on the listener of any scheme.
func (s *server) send(scheme string, l login, to, body string) error {
	switch {
	case strings.HasPrefix(scheme, "amqp"):
		return s.sendAMQP(scheme, l, to, amqp.NewMessage([]byte(body)))
	case strings.HasPrefix(scheme, "http"):
		_, err := s.api(scheme, l).Send(patiently(s.t), api.Query{Destination: to}, api.Message{Body: api.Text(body)})
		return err
	}
	c, err := s.dialSTOMP(scheme, l)
	if err != nil {
		return err
	}
	return c.try(frame.Send, body, "destination:"+to)
}
