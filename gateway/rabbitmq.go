package gateway

import (
	"log/slog"

	"jmsgate/adapters/rabbitmq"
	"jmsgate/gateway/config"
	"jmsgate/semantics"
)

type rabbitMQAdapter struct{ options rabbitmq.Options }

func newRabbitMQ(cfg *config.Config, b config.Backend, log *slog.Logger) adapter {
	urls := make([]string, len(b.URLs))
	for i, url := range b.URLs {
		urls[i] = string(url)
	}
	rules := cfg.BrokerRules()
	return rabbitMQAdapter{rabbitmq.Options{
		URLs: urls, Exchange: b.Exchange,
		TLS: b.TLS, Prefix: b.Prefix, Create: b.Create, Timeout: b.SendTimeout,
		MaxMessageSize: cfg.Limits.MaxMessageSize, Fleet: cfg.Fleet != nil, Log: log,
		Place: func(d semantics.Destination) rabbitmq.Placement {
			// Whoever narrows the window wants less overtaking than RabbitMQ would bring.
			wide := rules.PolicyFor(d).PriorityWindow >= semantics.DefaultPolicy().PriorityWindow
			return rabbitmq.Placement{NativeName: cfg.PlacementOf(d).NativeName, NativePriority: wide}
		},
	}}
}

func (a rabbitMQAdapter) kind() semantics.BackendKind       { return semantics.BackendKind{Topics: true} }
func (a rabbitMQAdapter) open() (semantics.Backend, error)  { return rabbitmq.Open(a.options) }
func (a rabbitMQAdapter) check(n semantics.Needs) error     { return rabbitmq.Check(a.options, n) }
func (a rabbitMQAdapter) provision(n semantics.Needs) error { return rabbitmq.Provision(a.options, n) }
func (a rabbitMQAdapter) describe(n semantics.Needs) string { return rabbitmq.Describe(a.options, n) }

func (a rabbitMQAdapter) inspect(look func(listing) error) error {
	return rabbitmq.Inspect(a.options, func(b *rabbitmq.Backend) error { return look(b) })
}

func (a rabbitMQAdapter) warnings(n semantics.Needs) ([]string, error) {
	return rabbitmq.Warnings(a.options, n)
}

func (a rabbitMQAdapter) nativeName(d semantics.Destination) (string, error) {
	return rabbitmq.NativeName(a.options, d)
}

func (a rabbitMQAdapter) maxBodySize(d semantics.Destination) (int, error) {
	return rabbitmq.MaxBodySize(a.options, d)
}
