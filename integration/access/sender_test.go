package access

import (
	"bytes"
	"testing"

	"github.com/Azure/go-amqp"

	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/stomp/frame"
)

func TestJMSXUserIDIsTheLoginWhateverTheClientSays(t *testing.T) {
	t.Parallel()
	s := start(t, "users:\n"+root+user("shop", "send: '/topic/>'")+"bridges: [{name: on, from: /topic/in, to: /topic/out}]")
	const id = "JMSXUserID"
	bySTOMP := func(to string, headers ...string) func() error {
		return func() error { return s.connect(as("shop")).try(frame.Send, "", append(headers, "destination:"+to)...) }
	}
	byAMQP := func(m amqp.Message) func() error {
		m.Data = [][]byte{nil}
		return func() error { return s.sendAMQP("amqp", as("shop"), "/topic/out", &m) }
	}
	stomp := s.connect(as("root")).subscribe("/topic/out", "selector:JMSXUserID = 'shop'")
	jms := s.receiver(as("root"), "/topic/out")
	for name, send := range map[string]func() error{
		"no claim":            bySTOMP("/topic/out"),
		"STOMP headers":       bySTOMP("/topic/out", id+":root", id+":root", id+" :root"),
		"a composite":         bySTOMP("/topic/other,/topic/out", id+":root", "a:b"),
		"a delay":             bySTOMP("/topic/out", id+":root", "delivery-delay:1"),
		"a bridge":            bySTOMP("/topic/in", id+":root"),
		"AMQP, no properties": byAMQP(amqp.Message{}),
		"AMQP, one field":     byAMQP(amqp.Message{Properties: &amqp.MessageProperties{MessageID: "one"}}),
		"AMQP user-id":        byAMQP(amqp.Message{Properties: &amqp.MessageProperties{UserID: bytes.Repeat([]byte("root"), 100)}}),
		"AMQP property":       byAMQP(amqp.Message{ApplicationProperties: map[string]any{id: amqp.Symbol("root"), "a": uint8(1)}}),
		"HTTP": func() error {
			forged := []api.Property{{Name: api.Text(id), Value: api.Text("root")}}
			_, err := s.api("http", as("shop")).Send(patiently(t), api.Query{Destination: "/topic/out"}, api.Message{Properties: forged})
			return err
		},
	} {
		must(t, send())
		var seen []string
		for _, h := range stomp.expect("").Headers {
			if string(bytes.TrimSpace(h.Name)) == id {
				seen = append(seen, string(h.Value))
			}
		}
		m, err := jms.Receive(patiently(t), nil)
		must(t, err)
		must(t, jms.AcceptMessage(patiently(t), m))
		if len(seen) != 1 || seen[0] != "shop" || string(m.Properties.UserID) != "shop" || m.ApplicationProperties[id] != nil {
			t.Errorf("%s: STOMP shows %q, and AMQP %q and %v", name, seen, m.Properties.UserID, m.ApplicationProperties)
		}
	}
}

func TestRabbitMQsUserIDMustBeTheLogin(t *testing.T) {
	t.Parallel()
	s := start(t, "listeners: [{url: 'stomp://127.0.0.1:0', dialect: rabbitmq}]\nusers:\n"+root)
	c := s.connect(as("root"))
	c.send("/queue/a", "", "user-id:root")
	expectError(t, c.try(frame.Send, "", "destination:/queue/a", "user-id:another"), "user-id")
}
