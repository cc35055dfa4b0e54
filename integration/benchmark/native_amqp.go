//go:build linux

package main

import (
	"context"
	"errors"
	"sync"

	amqp "github.com/rabbitmq/amqp091-go"
)

// nativeAckEvery is well below the window, so that no consumer runs out of credit.
const nativeAckEvery = 100

// amqpRun is the connections of one run: one for each producer and consumer.
type amqpRun struct {
	load        *nativeLoad
	queues      []string
	headers     amqp.Table
	connections []*amqp.Connection
	producers   []*amqp.Channel
	reading     sync.WaitGroup
}

// amqp091 sends persistent messages with confirms to quorum queues.
func amqp091(url string) nativeClient {
	return func(_ context.Context, load *nativeLoad) (func(int, [][]byte) error, func(), error) {
		r := &amqpRun{load: load, queues: load.newNames(), headers: amqp.Table{}}
		for name, value := range load.headers {
			r.headers[name] = value
		}
		for lane := range load.lanes {
			if err := errors.Join(r.addProducer(url, lane), r.addConsumer(url, lane)); err != nil {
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
	return connection.Channel()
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

func (r *amqpRun) addConsumer(url string, lane int) error {
	channel, err := r.open(url)
	if err == nil {
		err = channel.Qos(nativePrefetch, 0, false)
	}
	for _, queue := range r.load.shareOf(r.queues, lane) {
		if err == nil {
			err = r.consume(channel, queue)
		}
	}
	return err
}

func (r *amqpRun) consume(channel *amqp.Channel, queue string) error {
	if _, err := channel.QueueDeclare(queue, true, false, false, false, amqp.Table{amqp.QueueTypeArg: amqp.QueueTypeQuorum}); err != nil {
		return err
	}
	deliveries, err := channel.Consume(queue, "", false, false, false, false, nil)
	if err != nil {
		return err
	}
	r.reading.Go(func() {
		for delivery := range deliveries {
			// Among several queues, a later acknowledgement could have covered it, which is an error.
			if several := len(r.queues) > 1; several || delivery.DeliveryTag%min(nativeAckEvery, uint64(r.load.lanes[0].window)) == 0 {
				r.load.check(delivery.Ack(!several))
			}
			r.load.delivered(delivery.Body)
		}
	})
	return nil
}

func (r *amqpRun) send(lane int, bodies [][]byte) error {
	for _, body := range bodies {
		message := amqp.Publishing{DeliveryMode: amqp.Persistent, Headers: r.headers, Body: body}
		if err := r.producers[lane].Publish("", r.queues[r.load.nextQueue(lane)], true, false, message); err != nil {
			return err
		}
	}
	return nil
}

func (r *amqpRun) stop() {
	for _, connection := range r.connections {
		_ = connection.Close() // the measurement is over
	}
	r.reading.Wait()
}
