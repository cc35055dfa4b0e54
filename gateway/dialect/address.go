package dialect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jmsgate/semantics"
)

// maxParts bounds a composite destination.
const maxParts = 1000

// prefix is one way to begin a name.
type prefix struct {
	text string
	kind semantics.Kind
	// extra marks one that the listener adds.
	extra bool
	// local marks a name that means something only on its connection.
	local bool
	// orQueue marks one that RabbitMQ also puts before the name of a plain queue.
	orQueue bool
	// exchange marks RabbitMQ's EXCHANGE/KEY, and escaped any name in which it writes %2F.
	exchange, escaped bool
}

var prefixes = []prefix{
	{text: "/queue/", kind: semantics.Queue},
	{text: "/topic/", kind: semantics.Topic},
	{text: "queue://", kind: semantics.Queue},
	{text: "topic://", kind: semantics.Topic},
	{text: "/temp-queue/", kind: semantics.TempQueue, local: true},
	{text: "/temp-topic/", kind: semantics.TempTopic, local: true},
	{text: "/remote-temp-queue/", kind: semantics.TempQueue},
	{text: "/remote-temp-topic/", kind: semantics.TempTopic},
	{text: "/reply-queue/", kind: semantics.TempQueue, orQueue: true},
	{text: "/amq/queue/", kind: semantics.Queue, escaped: true},
	{text: "/exchange/", kind: semantics.Topic, exchange: true, escaped: true},
}

// Reader reads the destinations that one connection writes.
type Reader struct {
	*Dialect
	// Local returns the temporary destination that the connection has under a name
	// of its own. Where it is nil, such names are refused.
	Local func(own semantics.Destination) (semantics.Destination, error)
	// HasQueue may be nil.
	HasQueue func(name string) bool
}

// part is one name of an address.
type part struct {
	semantics.Destination
	prefix prefix
	// typed says that the client stated the kind.
	typed bool
	// queue is what follows the :: of Artemis's address::queue.
	queue string
	// exchangeName is set for a name under an exchange other than amq.topic.
	exchangeName string
}

func (d *Dialect) prefixOf(text string) (prefix, bool) {
	for kind, extra := range [...][]string{semantics.Queue: d.QueuePrefixes, semantics.Topic: d.TopicPrefixes} {
		for _, p := range extra {
			if strings.HasPrefix(text, p) {
				return prefix{text: p, kind: semantics.Kind(kind), extra: true}, true
			}
		}
	}
	for _, p := range prefixes {
		if strings.HasPrefix(text, p.text) {
			return p, true
		}
	}
	return prefix{}, false
}

// parts splits a composite.
func (r Reader) parts(text string, stated semantics.Kind) ([]part, error) {
	if count := strings.Count(text, ",") + 1; count > maxParts {
		return nil, fmt.Errorf("a composite destination has %d parts; the limit is %d", count, maxParts)
	}
	text, _ = r.cutOptions(text)
	var parts []part
	for name := range strings.SplitSeq(text, ",") {
		p, err := r.part(strings.TrimSpace(name), stated)
		if err != nil {
			return nil, err
		}
		parts = append(parts, p)
	}
	return parts, nil
}

func (r Reader) part(text string, stated semantics.Kind) (p part, err error) {
	prefix, found := r.prefixOf(text)
	if !found && strings.HasPrefix(text, "/") && !r.AnyName {
		return p, fmt.Errorf("destination %.80q must begin with /queue/ or /topic/, or with another prefix that the listener knows", text)
	}
	p = part{prefix: prefix, typed: found || stated != 0}
	name, kind := text[len(prefix.text):], cmp.Or(prefix.kind, stated, r.DefaultKind)
	if prefix.exchange && strings.HasPrefix(name, "/") {
		return p, fmt.Errorf("destination %.80q names no exchange; for a queue write /queue/NAME", text)
	} else if prefix.exchange {
		name, p.exchangeName = exchangeTopic(name)
	}
	if prefix.escaped || r.EscapesSlash {
		name = slashUnescaper.Replace(name)
	}
	if address, queue, qualified := strings.Cut(name, "::"); qualified && !kind.IsTemporary() {
		if _, err := semantics.NewDestination(semantics.Queue, queue); err != nil {
			return p, err
		}
		name, p.queue = address, queue
	}
	if !p.typed && p.queue == "" && r.FindsQueues && r.HasQueue != nil && r.HasQueue(name) ||
		prefix.orQueue && !strings.HasPrefix(name, semantics.TemporaryPrefix) {
		kind = semantics.Queue
	}
	switch p.Destination, err = semantics.NewDestination(kind, name); {
	case err != nil || !prefix.local:
	case r.Local == nil:
		err = fmt.Errorf("destination %.80q: this protocol has its own way to make a temporary destination", text)
	default:
		p.Destination, err = r.Local(p.Destination)
	}
	return p, err
}

var slashUnescaper = strings.NewReplacer("%2F", "/", "%2f", "/")

// exchangeTopic names the topic of EXCHANGE/KEY. The gateway has no exchanges, so each is a first word.
func exchangeTopic(text string) (topic, exchange string) {
	exchange, key, _ := strings.Cut(text, "/")
	switch {
	case exchange == "amq.topic":
		return key, ""
	case key == "" || exchange == "amq.fanout":
		return exchange, exchange
	}
	return exchange + "." + key, exchange
}

// Targets reads where a message is sent. stated is the kind that the client gave beside the name, or 0.
func (r Reader) Targets(text string, stated semantics.Kind) ([]semantics.Destination, error) {
	parts, err := r.parts(text, stated)
	var targets []semantics.Destination
	for _, p := range parts {
		if p.queue != "" {
			p.Destination = semantics.Destination{Kind: semantics.Queue, Name: p.queue}
		}
		if !slices.Contains(targets, p.Destination) {
			targets = append(targets, p.Destination)
		}
	}
	return targets, err
}

// ReplyTo returns the form in which a reply address is stored. Only that of a temporary
// destination changes, and own is then set if the connection named one of its own.
func (r Reader) ReplyTo(text []byte) (stored []byte, own semantics.Destination, err error) {
	if len(text) == 0 || text[0] != '/' {
		return text, own, nil
	}
	if prefix, _ := r.prefixOf(string(text)); !prefix.kind.IsTemporary() {
		return text, own, nil
	}
	p, err := r.part(strings.TrimSpace(string(text)), 0)
	if p.prefix.local {
		own = p.Destination
	}
	return []byte(p.String()), own, err
}

// Source fills in what a consumer takes from. It returns how that consumer is shown the
// destinations of its messages, or nil for the usual way.
func (r Reader) Source(text string, stated semantics.Kind, spec *semantics.ConsumerSpec) (*Echo, error) {
	parts, err := r.parts(text, stated)
	if err != nil {
		return nil, err
	}
	if err := r.readOptions(text, spec); err != nil {
		return nil, err
	}
	var sources []semantics.Destination
	for _, p := range parts {
		queue := semantics.Destination{Kind: semantics.Queue, Name: p.queue}
		switch {
		case p.exchangeName == p.Name:
			sources = append(sources, semantics.Destination{Kind: p.Kind, Name: p.Name + ".>"})
		case p.queue == "":
			sources = append(sources, p.Destination)
		case p.Kind == semantics.Queue && (p.typed || p.queue == p.Name):
			// The queues of an anycast address compete for what is sent to it.
			if sources = append(sources, queue); p.queue != p.Name && !spec.Browse {
				sources = append(sources, p.Destination)
			}
		case len(parts) > 1:
			return nil, fmt.Errorf("destination %.80q: the queue of a multicast address cannot be part of a composite", text)
		default:
			sources, spec.Bind = append(sources, queue), semantics.Destination{Kind: semantics.Topic, Name: p.Name}
		}
	}
	spec.From, spec.Also = sources[0], sources[1:]
	if len(parts) > 1 {
		return nil, nil
	}
	return r.echoOf(parts[0], strings.TrimSpace(text)), nil
}
