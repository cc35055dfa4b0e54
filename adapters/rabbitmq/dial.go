package rabbitmq

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	dialTimeout  = 5 * time.Second
	closeTimeout = time.Second
	maxFrameSize = 128 << 10

	loneHeartbeat  = 10 * time.Second
	fleetHeartbeat = 2 * time.Second
)

// connection is one AMQP connection, which is never revived.
type connection struct {
	*amqp.Connection
	socket *socket
	dialer *dialer
	// mourned says that its loss is in the log.
	mourned atomic.Bool
	// chores is read-locked by each call of doBeforeShut.
	chores sync.RWMutex
	// presence names an exclusive queue that exists while the broker thinks this connection alive.
	presence string
}

// shut does not wait long for a broker that has stopped reading.
func (c *connection) shut() {
	defer time.AfterFunc(closeTimeout, func() { _ = c.socket.Close() }).Stop()
	c.chores.Lock()
	defer c.chores.Unlock()
	_ = c.Close() // it fails only if the connection is gone anyway
}

// doBeforeShut runs calls that no one else waits for.
func (c *connection) doBeforeShut(calls func()) {
	c.chores.RLock()
	go func() {
		defer c.chores.RUnlock()
		calls()
	}()
}

// dialer connects to whichever address answers, beginning with the last that did.
type dialer struct {
	addresses []amqp.URI
	tls       *tls.Config
	heartbeat time.Duration
	preferred atomic.Int64
	alarm     alarm
	registry  registry
	locks     strandedLocks
}

func newDialer(o Options) (*dialer, error) {
	if len(o.URLs) == 0 {
		return nil, errors.New("no RabbitMQ url is given")
	}
	d := &dialer{tls: o.TLS, heartbeat: o.heartbeat()}
	d.registry.decoyPrefix = o.lockQueue(o.Prefix + "decoy.")
	for i, url := range o.URLs {
		address, err := amqp.ParseURI(url)
		if err != nil { // its text would show the password
			return nil, fmt.Errorf("RabbitMQ url %d is not of the form amqp[s]://user:password@host:port/vhost", i+1)
		}
		if o.TLS != nil && address.Scheme != "amqps" {
			return nil, fmt.Errorf("RabbitMQ url %d must begin with amqps://, since tls is set", i+1)
		}
		d.addresses = append(d.addresses, address)
	}
	return d, nil
}

func (d *dialer) dial(ctx context.Context, purpose string) (*connection, error) {
	var failures []error
	first := int(d.preferred.Load())
	for i := range d.addresses {
		at := (first + i) % len(d.addresses)
		address := d.addresses[at]
		c, err := d.dialOne(ctx, address, purpose)
		if err == nil {
			d.preferred.Store(int64(at))
			go d.alarm.watch(c, c.NotifyBlocked(make(chan amqp.Blocking, 1)))
			return c, nil
		}
		failures = append(failures, fmt.Errorf("cannot connect to RabbitMQ at %s: %w", hostPort(address), err))
	}
	return nil, errors.Join(failures...)
}

func hostPort(address amqp.URI) string {
	return net.JoinHostPort(address.Host, strconv.Itoa(address.Port))
}

func (d *dialer) dialOne(ctx context.Context, address amqp.URI, purpose string) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	dial := new(net.Dialer).DialContext
	if address.Scheme == "amqps" {
		dial = (&tls.Dialer{Config: d.tls}).DialContext
	}
	raw, err := dial(ctx, "tcp", hostPort(address))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = raw.Close() })()

	var login amqp.Authentication = address.PlainAuth()
	if slices.ContainsFunc(address.AuthMechanism, func(m string) bool { return strings.EqualFold(m, "external") }) {
		login = &amqp.ExternalAuth{}
	}
	c := &connection{socket: newSocket(raw, 2*d.heartbeat+time.Second), dialer: d}
	c.Connection, err = amqp.Open(c.socket, amqp.Config{
		SASL: []amqp.Authentication{login}, Vhost: address.Vhost, Locale: "en_US",
		Heartbeat: d.heartbeat, FrameSize: maxFrameSize,
		Properties: amqp.Table{"product": "jmsgate", "connection_name": "jmsgate " + purpose},
	})
	if err != nil {
		_ = raw.Close()
		return nil, err
	}
	return c, nil
}
