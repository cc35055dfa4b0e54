//go:build integration

package amqp_test

import (
	"testing"

	"github.com/rabbitmq/amqp091-go"

	"jmsgate/integration/internal/rig"
)

func TestRabbitMQClientsShareAQueue(t *testing.T) {
	t.Parallel()
	url := rig.RabbitMQHost(t).URL
	g := rig.Start(t, listeners, rig.RabbitMQAt(url))
	c := connect(t, g)
	c.send(g.Name("q"), with(text("ours"), "n", int32(1)))

	native, err := amqp091.Dial(url)
	check(t, err)
	defer native.Close()
	channel, err := native.Channel()
	check(t, err)
	got, _, err := channel.Get(g.Name("q"), true)
	check(t, err)
	expect(t, []any{string(got.Body), got.Headers["n"]}, []any{"ours", int32(1)})

	check(t, channel.Publish("", g.Name("q"), false, false, amqp091.Publishing{ContentType: "text/plain", Body: []byte("theirs"), Headers: amqp091.Table{"n": int32(2)}}))
	expect(t, c.receiver(g.Name("q"), nil).take("theirs").ApplicationProperties["n"], int32(2))
}
