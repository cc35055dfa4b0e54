package bridge

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/url"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/gateway/amqp/message"
	"jmsgate/gateway/bridge/amqpclient"
	"jmsgate/semantics"
)

// amqpEnd is an AMQP connection, to either end of a bridge.
type amqpEnd struct {
	End
	flavour flavour
	conn    *amqpclient.Conn
}

func dialAMQP(ctx context.Context, end End, containerID string) (*amqpEnd, error) {
	r := end.Remote
	dial := new(net.Dialer).DialContext
	if r.UsesTLS() {
		dial = (&tls.Dialer{Config: r.TLS}).DialContext
	}
	socket, err := dial(ctx, "tcp", r.url.Host)
	if err != nil {
		return nil, err
	}
	options := amqpclient.Options{Login: r.login.Username(), ContainerID: containerID, Host: r.url.Hostname()}
	options.Password, _ = r.login.Password()
	if host := r.virtualHost(); host != "" {
		options.Host = "vhost:" + host // as RabbitMQ has it
	}
	conn, err := amqpclient.Connect(ctx, socket, options)
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", r.url.Host, err)
	}
	return &amqpEnd{end, flavourOf(conn.Product), conn}, nil
}

// terminus is how the broker knows a destination.
func (e *amqpEnd) terminus(role codec.Descriptor, d semantics.Destination) codec.Terminus {
	address, kind := e.flavour.spell(d), "queue"
	if d.Kind == semantics.Topic {
		kind = "topic"
	}
	switch {
	case e.Verbatim != "":
		return codec.Terminus{Kind: role, Address: []byte(e.Verbatim)}
	case e.flavour == rabbitMQ && d.Kind == semantics.Topic:
		address = "/exchanges/amq.topic/" + url.PathEscape(address)
	case e.flavour == rabbitMQ:
		address = "/queues/" + url.PathEscape(address)
	case e.flavour == classic:
		address = kind + "://" + address
	}
	capabilities := []string{kind}
	if e.flavour == jmsgate && role == codec.Source && d.IsPattern() {
		capabilities = append(capabilities, message.TrueToCapability)
	}
	return codec.Terminus{Kind: role, Address: []byte(address), Capabilities: codec.NewSymbols(capabilities...)}
}

func (e *amqpEnd) gateway() string { return e.flavour.gateway(e.conn.ContainerID) }

func (e *amqpEnd) close() { e.conn.Close() }
