package amqp_test

import (
	"testing"

	"github.com/segmentio/kafka-go"

	"jmsgate/integration/internal/rig"
)

func TestKafkaClientsShareATopic(t *testing.T) {
	address := rig.KafkaAddress(t)
	rig.RunOn(t, []rig.Backend{rig.KafkaAt(address)}, listeners, func(t *testing.T, g *rig.Gateway) {
		c := connect(t, g)
		r := c.receiver(g.Topic("t"), nil)
		c.send(g.Topic("t"), with(text("ours"), "n", int32(1)))
		r.take("ours")

		native, err := kafka.DialLeader(c.ctx, "tcp", address, g.Name("t"), 0)
		check(t, err)
		defer native.Close()
		record, err := native.ReadMessage(1 << 20)
		check(t, err)
		headers := map[string]string{}
		for _, h := range record.Headers {
			headers[h.Key] = string(h.Value)
		}
		expect(t, []string{string(record.Value), headers["n"]}, []string{"ours", "1"})

		_, err = native.WriteMessages(kafka.Message{Value: []byte("theirs"), Headers: []kafka.Header{{Key: "n", Value: []byte("2")}}})
		check(t, err)
		expect(t, r.take("theirs").ApplicationProperties, map[string]any{"n": "2"})
	})
}
