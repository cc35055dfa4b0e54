package bench

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"strings"
	"sync/atomic"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/gateway/bridge/amqpclient"
	"jmsgate/gateway/stomp/frame"
)

// amqpOverhead is a generous size for all of a message but its body.
const amqpOverhead = 64 << 10

func (o Options) isAMQP() bool { return strings.HasPrefix(o.URL, "amqp") }

// amqpLink is a connection with one link, to or from the run's queue.
type amqpLink struct {
	*amqpclient.Conn
	link *amqpclient.Link
}

func (r *run) attach(ctx context.Context, role codec.Descriptor) (l amqpLink, err error) {
	waiting, cancel := r.patience(ctx, "attach")
	defer cancel()
	if l.Conn, err = r.dialAMQP(waiting); err != nil {
		return l, err
	}
	context.AfterFunc(ctx, l.Close)
	defer context.AfterFunc(waiting, l.Close)()
	if r.protocol == "" {
		r.server, r.protocol = brand(l.Product), "AMQP 1.0"
	}
	at := codec.Terminus{Kind: role, Address: []byte(r.server.amqpAddress(r.Destination)), Capabilities: codec.NewSymbols("queue")}
	l.link, err = l.Attach("bench", at)
	return l, err
}

func (r *run) dialAMQP(ctx context.Context) (*amqpclient.Conn, error) {
	address, err := url.Parse(r.URL)
	if err != nil {
		return nil, errors.New("the URL is not amqp://HOST:PORT") // the cause would show a password
	}
	dial := new(net.Dialer).DialContext
	if address.Scheme == "amqps" {
		dial = (&tls.Dialer{Config: r.Connect.TLS}).DialContext
	}
	socket, err := dial(ctx, "tcp", address.Host)
	if err != nil {
		return nil, err
	}
	password, _ := address.User.Password()
	return amqpclient.Connect(ctx, socket, amqpclient.Options{
		Login: cmp.Or(r.Connect.Login, address.User.Username()), Password: cmp.Or(r.Connect.Passcode, password),
		ContainerID: "bench-" + rand.Text(), Host: address.Hostname(),
	})
}

func (r *run) addAMQPConsumer(ctx context.Context, index int) error {
	l, err := r.attach(ctx, codec.Source)
	if err != nil {
		return err
	}
	c := newConsumer(r, index, nil)
	var leaving atomic.Bool
	r.consumers = append(r.consumers, c)
	r.goodbyes = append(r.goodbyes, func() {
		leaving.Store(true)
		l.Leave()
	})
	r.readers.Go(func() { r.report("consumer", index, c.receive(l, &leaving)) })
	return nil
}

// receive accepts each message by itself, as a JMS client does, until the server answers the close.
func (c *consumer) receive(l amqpLink, leaving *atomic.Bool) error {
	for f := new(frame.Frame); ; {
		d, err := l.Receive(l.link, c.run.BodySize+amqpOverhead)
		if err != nil && leaving.Load() {
			return nil
		} else if err != nil {
			return err
		}
		f.Body = dataOf(d.Payload)
		if err := c.take(f, c.run.now()); err != nil {
			return err
		}
		l.Accept([]uint32{d.ID})
		if err := c.finishRead(); err != nil {
			return err
		}
	}
}

// dataOf returns a message's data section, or nil.
func dataOf(payload []byte) []byte {
	for {
		section, rest, err := codec.Cut(payload)
		if kind, value := section.Described(); err != nil || kind == codec.Data {
			return value.Content()
		}
		payload = rest
	}
}

// addAMQPProducer sends as many messages as it may have receipts, and waits for all their outcomes.
func (r *run) addAMQPProducer(ctx context.Context, index int) error {
	l, err := r.attach(ctx, codec.Target)
	if err != nil {
		return err
	}
	p, err := r.newProducer(ctx, index, int64(r.Receipts))
	head := codec.AppendDescriptor(codec.NewComposite(codec.Header, codec.NewBool(r.Persistent)), codec.Data)
	head = codec.AppendLength(head, codec.Binary8, r.BodySize)
	var batch []amqpclient.Outgoing
	p.encode = func(dst []byte, s stamp) []byte { return r.bodies.append(append(dst, head...), s) }
	p.write = func(messages []byte) error {
		for batch = batch[:0]; len(messages) > 0; messages = messages[len(head)+r.BodySize:] {
			batch = append(batch, amqpclient.Outgoing{Link: l.link, Payload: messages[:len(head)+r.BodySize]})
		}
		err := l.Send(batch)
		for _, m := range batch {
			err = cmp.Or(err, m.Outcome)
		}
		p.confirmed.Add(int64(len(batch)))
		return err
	}
	return err
}
