package bridge

import (
	"fmt"
	"strings"

	"jmsgate/gateway/dialect"
	"jmsgate/semantics"
)

// flavour is the kind of a remote broker.
type flavour string

const (
	unknown  flavour = "this broker"
	jmsgate  flavour = "jmsgate"
	artemis  flavour = "Artemis"
	classic  flavour = "ActiveMQ"
	rabbitMQ flavour = "RabbitMQ"
)

// flavourOf goes by what a broker calls itself.
func flavourOf(server string) flavour {
	for _, f := range []flavour{jmsgate, artemis, classic, rabbitMQ} {
		if strings.Contains(strings.ToLower(server), strings.ToLower(string(f))) {
			return f
		}
	}
	return unknown
}

// dialectOf is that of a STOMP server, which for jmsgate names the broker that it is like.
func dialectOf(server string) *dialect.Dialect {
	name := map[flavour]string{artemis: "artemis", rabbitMQ: "rabbitmq"}[flavourOf(strings.TrimPrefix(server, string(jmsgate)))]
	d, _ := dialect.Named(name)
	d.ClampsPriority, d.LengthMeansBytes = true, d.LengthMeansBytes || name == ""
	return &d
}

// gateway keeps an id only if it is a jmsgate's. Other brokers' are alike on each machine.
func (f flavour) gateway(id string) string {
	if f != jmsgate || !strings.HasPrefix(id, "jmsgate-") {
		return ""
	}
	return id
}

// hasTransactions says that a batch can be all or nothing, so that no message passes one that was refused.
func (f flavour) hasTransactions() bool { return f == jmsgate || f == classic || f == artemis }

// spell writes a name's wildcards as the broker does.
func (f flavour) spell(d semantics.Destination) string {
	if stem, open := strings.CutSuffix(d.Name, ">"); open && d.IsPattern() && (f == artemis || f == rabbitMQ) {
		return stem + "#"
	}
	return d.Name
}

// checkSource refuses what the broker would get wrong without a word. The selector of a bridge's own subscription is applied here.
func (f flavour) checkSource(from End, selector string) error {
	switch isQueue := from.Destination.Kind == semantics.Queue; {
	case (isQueue || from.Subscription != "") && selector != "" && (f == rabbitMQ || f == unknown && !from.Remote.speaksAMQP()):
		return fmt.Errorf("%s would ignore the selector %q; bridge the whole queue, and select from the copy", f, selector)
	case f == rabbitMQ && isQueue && from.Destination.IsPattern():
		return fmt.Errorf("%s has no wildcards over queues", f)
	case f == rabbitMQ && !isQueue && from.Remote.speaksAMQP():
		return fmt.Errorf("%s has no durable subscriptions over AMQP 1.0; bind a queue and read that, or use stomp://", f)
	}
	return nil
}

// originOf is the destination of a message from a remote, which gives it in its own spelling.
func originOf(from End, address []byte) semantics.Destination {
	if !from.Destination.IsPattern() {
		return from.Destination
	}
	name := string(address)
	for _, prefix := range []string{"/queue/", "/topic/", "queue://", "topic://"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			name = rest
			break
		}
	}
	if origin, err := semantics.NewDestination(from.Destination.Kind, name); err == nil && !origin.IsPattern() {
		return origin
	}
	return semantics.Destination{Kind: from.Destination.Kind, Name: strings.NewReplacer("*", "unknown", ">", "unknown").Replace(from.Destination.Name)}
}
