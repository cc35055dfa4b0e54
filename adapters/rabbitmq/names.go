package rabbitmq

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"jmsgate/semantics"
)

// maxShortString bounds names, routing keys, header names and most basic properties.
// amqp091-go closes the whole connection on a longer one.
const maxShortString = 255

// NativeName is the name of a destination's queue, or its routing key.
func NativeName(o Options, d semantics.Destination) (string, error) {
	o = o.withDefaults()
	if d.Kind == semantics.Private {
		return o.ownName("store.", d.Name), nil
	}
	name, placed := d.Name, o.placement(d).NativeName
	if placed != "" {
		name = placed
	} else if d.Kind == semantics.Topic {
		name = routingKey(name)
	}
	switch {
	case strings.HasPrefix(name, o.Prefix):
		return "", fmt.Errorf("%s: names that begin with %q are the gateway's own", d, o.Prefix)
	case strings.ContainsAny(name, "\r\n"):
		return "", fmt.Errorf("%q: RabbitMQ removes line breaks from a name", name)
	case d.Kind == semantics.Queue && placed == "" && (len(name) > maxShortString || isReserved(name) && !isServerNamed(name)):
		return o.ownName("queue.", name), nil
	case len(name) > maxShortString:
		return "", fmt.Errorf("%.60s...: the name has %d bytes, and RabbitMQ takes %d", d, len(name), maxShortString)
	}
	return name, nil
}

func isReserved(name string) bool { return strings.HasPrefix(name, "amq.") }

// isServerNamed reports whether this is a queue that the broker named for a native
// client, which waits there for replies.
func isServerNamed(name string) bool {
	return strings.HasPrefix(name, "amq.gen-") || strings.HasPrefix(name, "amq.rabbitmq.reply-to.")
}

func (o Options) stateQueue() string            { return o.Prefix + "state" }
func (o Options) lockQueue(queue string) string { return o.ownName("lock.", queue) }
func (o Options) heldQueue(queue string) string { return o.ownName("held.", queue) }

// ownName ends a name that is too long, or that the broker would change, with its hash.
func (o Options) ownName(role, name string) string {
	whole := o.Prefix + role + name
	if len(whole) <= maxShortString && !strings.ContainsAny(name, "\r\n") {
		return whole
	}
	sum := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("~%x", sum[:16])
	whole = strings.NewReplacer("\r", "", "\n", "").Replace(whole)
	return strings.ToValidUTF8(whole[:min(len(whole), maxShortString-len(suffix))], "") + suffix
}

// A binding cannot name the word # literally. So # travels as \#, and \# as \\#.
func isHashWord(word string) bool { return strings.TrimLeft(word, `\`) == "#" }

func routingKey(topic string) string {
	return mapHashWords(topic, func(word string) string { return `\` + word })
}

func topicOf(key string) string {
	return mapHashWords(key, func(word string) string { return strings.TrimPrefix(word, `\`) })
}

func mapHashWords(name string, change func(string) string) string {
	if !strings.Contains(name, "#") {
		return name
	}
	words := strings.Split(name, ".")
	for i, word := range words {
		if isHashWord(word) {
			words[i] = change(word)
		}
	}
	return strings.Join(words, ".")
}

// binding is what a queue takes from the exchange.
type binding struct {
	key string
	// topic is set if the key is a topic's native_name, and so does not tell the topic.
	topic string
}

func (o Options) bindingOf(pattern semantics.Destination) (binding, error) {
	if pattern.IsPattern() {
		o.Place = nil
	}
	key, err := NativeName(o, pattern)
	if o.placement(pattern).NativeName != "" {
		return binding{key: key, topic: pattern.Name}, err
	}
	if key == ">" || strings.HasSuffix(key, ".>") {
		key = strings.TrimSuffix(key, ">") + "#"
	}
	return binding{key: key}, err
}

func (b binding) destination(key string) semantics.Destination {
	if b.topic != "" && key == b.key {
		return semantics.Destination{Kind: semantics.Topic, Name: b.topic}
	}
	return semantics.Destination{Kind: semantics.Topic, Name: topicOf(key)}
}
