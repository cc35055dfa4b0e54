package gateway

import (
	"log/slog"

	"jmsgate/adapters/kafka"
	"jmsgate/gateway/config"
	"jmsgate/semantics"
)

type kafkaAdapter struct{ options kafka.Options }

func newKafka(cfg *config.Config, b config.Backend, log *slog.Logger) adapter {
	return kafkaAdapter{kafka.Options{
		Brokers: b.Brokers, Partitions: b.Partitions, ReplicationFactor: b.ReplicationFactor,
		SASL: kafka.SASL{Mechanism: b.SASL.Mechanism, Username: b.SASL.Username, Password: string(b.SASL.Password)},
		TLS:  b.TLS, Prefix: b.Prefix, Create: b.Create, Timeout: b.SendTimeout,
		MaxMessageSize: cfg.Limits.MaxMessageSize, Log: log,
		Place: func(d semantics.Destination) kafka.Placement {
			p := cfg.PlacementOf(d)
			return kafka.Placement{NativeName: p.NativeName, Start: kafka.Start(p.Start)}
		},
	}}
}

func (a kafkaAdapter) kind() semantics.BackendKind {
	return semantics.BackendKind{Atomic: true, Topics: true}
}
func (a kafkaAdapter) open() (semantics.Backend, error)  { return kafka.Open(a.options) }
func (a kafkaAdapter) check(n semantics.Needs) error     { return kafka.Check(a.options, n) }
func (a kafkaAdapter) provision(n semantics.Needs) error { return kafka.Provision(a.options, n) }
func (a kafkaAdapter) describe(n semantics.Needs) string { return kafka.Describe(a.options, n) }

func (a kafkaAdapter) inspect(look func(listing) error) error {
	return kafka.Inspect(a.options, func(b *kafka.Backend) error { return look(b) })
}

func (a kafkaAdapter) warnings(n semantics.Needs) ([]string, error) {
	return kafka.Warnings(a.options, n)
}

func (a kafkaAdapter) nativeName(d semantics.Destination) (string, error) {
	return kafka.NativeName(a.options, d)
}

func (a kafkaAdapter) maxBodySize(d semantics.Destination) (int, error) {
	return kafka.MaxBodySize(a.options, d)
}
