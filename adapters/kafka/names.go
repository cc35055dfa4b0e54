package kafka

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"jmsgate/semantics"
)

const (
	maxTopicName = 249
	maxPrefix    = 128

	queueInfix   = "queue."
	privateInfix = "private."
)

// NativeName returns the Kafka topic of a destination. It does no I/O.
func NativeName(o Options, d semantics.Destination) (string, error) {
	return o.withDefaults().topicOf(d)
}

func (o Options) stateTopic() string    { return o.Prefix + "state" }
func (o Options) gatewaysTopic() string { return o.Prefix + "gateways" }
func (o Options) heldTopic() string     { return o.Prefix + "held" }

// isOwnSuffix reports whether one of our own topics could end so after its prefix.
func isOwnSuffix(suffix string) bool {
	var bare Options
	return suffix == bare.stateTopic() || suffix == bare.gatewaysTopic() || suffix == bare.heldTopic() ||
		strings.HasPrefix(suffix, queueInfix) || strings.HasPrefix(suffix, privateInfix)
}

func (o Options) nativeNameOf(d semantics.Destination) string {
	if d.Kind == semantics.Private {
		return ""
	}
	return o.Place(d).NativeName
}

func (o Options) topicOf(d semantics.Destination) (string, error) {
	if err := o.checkPrefix(); err != nil {
		return "", err
	}
	topic := o.nativeNameOf(d)
	switch {
	case topic != "":
	case d.Kind == semantics.Queue:
		return shorten(o.Prefix + queueInfix + escape(d.Name)), nil
	case d.Kind == semantics.Private:
		return shorten(o.Prefix + privateInfix + escape(d.Name)), nil
	default:
		topic = d.Name
	}
	if reason := o.forbids(topic); reason != "" {
		return "", fmt.Errorf("%s cannot be the Kafka topic %.80q: %s", d, topic, reason)
	}
	return topic, nil
}

func (o Options) checkPrefix() error {
	if len(o.Prefix) > maxPrefix || strings.ContainsFunc(o.Prefix, illegal) {
		return fmt.Errorf("the prefix %q must have at most %d letters, digits, dots, hyphens and underscores", o.Prefix, maxPrefix)
	}
	return nil
}

// forbids says why no client may use a topic, if that is so.
func (o Options) forbids(topic string) string {
	switch {
	case strings.HasPrefix(topic, o.Prefix):
		return fmt.Sprintf("names that begin with %q are the gateway's own", o.Prefix)
	case strings.HasPrefix(topic, "__"):
		return "names that begin with two underscores are Kafka's own"
	case strings.ContainsFunc(topic, illegal):
		return "Kafka takes only ASCII letters, digits, dots, hyphens and underscores"
	case len(topic) > maxTopicName:
		return fmt.Sprintf("Kafka takes at most %d characters", maxTopicName)
	case topic == "" || topic == "." || topic == "..":
		return "Kafka forbids that name"
	}
	return ""
}

func illegal(r rune) bool { return r != '_' && r != '-' && !unescaped(r) }

func unescaped(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '.'
}

// escape writes a byte that Kafka forbids as two hyphens and two hex digits. So it
// does an underscore, which Kafka confuses with a dot, and a hyphen that would
// otherwise come before another.
func escape(name string) string {
	var escaped []byte
	for i, c := range []byte(name) {
		if unescaped(rune(c)) || c == '-' && (i+1 == len(name) || unescaped(rune(name[i+1]))) {
			escaped = append(escaped, c)
		} else {
			escaped = fmt.Appendf(escaped, "--%02x", c)
		}
	}
	return string(escaped)
}

// shorten ends a long name with three hyphens, which escape never writes, and a hash.
func shorten(topic string) string {
	if len(topic) <= maxTopicName {
		return topic
	}
	sum := sha256.Sum256([]byte(topic))
	end := fmt.Sprintf("---%x", sum[:16])
	return topic[:maxTopicName-len(end)] + end
}
