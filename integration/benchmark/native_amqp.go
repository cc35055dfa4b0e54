//go:build linux

package main

import (
	"context"
	"errors"
	"sync"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	nativeQueue = "native"
	// nativeAckEvery is well below the window, so that no consumer runs out of credit.
	nativeAckEvery = 100
)

// amqpRun is the connections of one run: one for each producer and consumer.
type amqpRun struct {
	load        *nativeLoad
	connections []*amqp.Connection
	producers   []*amqp.Channel
	reading     sync.WaitGroup
}

// amqp091 sends persistent messages with confirms to one quorum queue.
func amqp091(url string) nativeClient {
	return func(_ context.Context, load *nativeLoad) (func(int, [][]byte) error, func(), error) {
		r := &amqpRun{load: load}
		for lane := range load.lanes {
			if err := errors.Join(r.addProducer(url, lane), r.addConsumer(url)); err != nil {
				r.stop()
				return nil, nil, err
			}
		}
		return r.send, r.stop, nil
	}
}

func (r *amqpRun) open(url string) (*amqp.Channel, error) {
	connection, err := amqp.Dial(url)
	if err != nil {
		return nil, err
	}
	r.connections = append(r.connections, connection)
	channel, err := connection.Channel()
	if err != nil {
		return nil, err
	}
	_, err = channel.QueueDeclare(nativeQueue, true, false, false, false, amqp.Table{amqp.QueueTypeArg: amqp.QueueTypeQuorum})
	return channel, err
}

func (r *amqpRun) addProducer(url string, lane int) error {
	channel, err := r.open(url)
	if err != nil {
		return err
	}
	r.producers = append(r.producers, channel)
	confirms := channel.NotifyPublish(make(chan amqp.Confirmation, r.load.lanes[lane].receipts))
	r.reading.Go(func() {
		for confirm := range confirms {
			if !confirm.Ack {
				r.load.fail(errors.New("the broker refused a message"))
			}
			r.load.confirmed(lane)
		}
	})
	return channel.Confirm(false)
}

func (r *amqpRun) addConsumer(url string) error {
	channel, err := r.open(url)
	if err == nil {
		err = channel.Qos(nativePrefetch, 0, false)
	}
	if err != nil {
		return err
	}
	deliveries, err := channel.Consume(nativeQueue, "", false, false, false, false, nil)
	if err != nil {
		return err
	}
	r.reading.Go(func() {
		for delivery := range deliveries {
			if delivery.DeliveryTag%min(nativeAckEvery, uint64(r.load.lanes[0].window)) == 0 {
				r.load.check(delivery.Ack(true))
			}
			r.load.delivered(delivery.Body)
		}
	})
	return nil
}

func (r *amqpRun) send(lane int, bodies [][]byte) error {
	for _, body := range bodies {
		if err := r.producers[lane].Publish("", nativeQueue, true, false, amqp.Publishing{DeliveryMode: amqp.Persistent, Body: body}); err != nil {
			return err
		}
	}
	return nil
}

// stop deletes the queue, whose last messages are not acknowledged and would reach the next run.
func (r *amqpRun) stop() {
	if len(r.producers) > 0 {
		_, _ = r.producers[0].QueueDelete(nativeQueue, false, false, false) // if not, the next run fails on repeats
	}
	for _, connection := range r.connections {
		_ = connection.Close() // the measurement is over
	}
	r.reading.Wait()
}
