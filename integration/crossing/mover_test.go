//go:build integration && linux

package crossing

import (
	"bufio"
	"errors"
	"net"
	"sync"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"golang.org/x/sync/errgroup"
)

const (
	// quorumPrefetch is the most that a quorum queue grants a consumer.
	quorumPrefetch = 2000
	// moverBatch is how many messages share a write and an acknowledgement.
	moverBatch = 500
)

// startMover is the least that a client can do to move count messages safely and in order,
// and so shows what RabbitMQ allows a program outside it. It decodes nothing and removes no
// repeats. It publishes on a connection of its own, and acknowledges a batch once that is confirmed.
func startMover(t testing.TB, url, from, to string, count int) (finish func()) {
	in, out := dialGathering(t, url), dialGathering(t, url)
	must(t, errors.Join(in.channel.Qos(quorumPrefetch, 0, false), out.channel.Confirm(false)))
	confirms := out.channel.NotifyPublish(make(chan amqp.Confirmation, quorumPrefetch))
	deliveries, err := in.channel.Consume(from, "", false, false, false, false, nil)
	must(t, err)
	var moving errgroup.Group
	moving.Go(func() error { return publishAll(out, deliveries, to, count) })
	moving.Go(func() error { return acknowledgeConfirmed(in.channel, confirms, count) })
	return func() { must(t, errors.Join(moving.Wait(), in.connection.Close(), out.connection.Close())) }
}

func publishAll(out *gatheringSocket, deliveries <-chan amqp.Delivery, to string, count int) (err error) {
	for ; count > 0 && err == nil; count -= moverBatch {
		out.gather(true)
		for i := 0; i < min(count, moverBatch) && err == nil; i++ {
			d := <-deliveries
			err = out.channel.Publish("", to, false, false, amqp.Publishing{
				Headers: d.Headers, DeliveryMode: d.DeliveryMode, MessageId: d.MessageId, Timestamp: d.Timestamp, Body: d.Body,
			})
		}
		out.gather(false)
	}
	return err
}

// acknowledgeConfirmed relies on both channels counting from 1, and on confirms coming in order.
func acknowledgeConfirmed(in *amqp.Channel, confirms <-chan amqp.Confirmation, count int) (err error) {
	for n := 1; n <= count && err == nil; n++ {
		if confirm := <-confirms; !confirm.Ack {
			return errors.New("RabbitMQ did not confirm a message")
		}
		if n%moverBatch == 0 || n == count {
			err = in.Ack(uint64(n), true)
		}
	}
	return err
}

// gatheringSocket spares the system call that amqp091 makes for each publish.
type gatheringSocket struct {
	net.Conn
	connection *amqp.Connection
	channel    *amqp.Channel
	in         *bufio.Reader

	mu        sync.Mutex
	out       *bufio.Writer
	gathering bool
}

func dialGathering(t testing.TB, url string) *gatheringSocket {
	const buffer = 64 << 10
	s := new(gatheringSocket)
	connection, err := amqp.DialConfig(url, amqp.Config{Dial: func(network, address string) (_ net.Conn, err error) {
		s.Conn, err = net.Dial(network, address)
		s.in, s.out = bufio.NewReaderSize(s.Conn, buffer), bufio.NewWriterSize(s.Conn, buffer)
		return s, err
	}})
	must(t, err)
	s.connection = connection
	s.channel, err = connection.Channel()
	must(t, err)
	return s
}

func (s *gatheringSocket) Read(p []byte) (int, error) { return s.in.Read(p) }

func (s *gatheringSocket) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n, err := s.out.Write(p)
	if err == nil && !s.gathering {
		err = s.out.Flush()
	}
	return n, err
}

func (s *gatheringSocket) gather(on bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gathering = on; !on {
		_ = s.out.Flush() // the next Write has the error
	}
}
