package config

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

var declarationKeys = keys{known: []string{"topic", "subscription", "selector"}}

func (c *Config) readDeclarations(v value) {
	subscriptionLines := map[string]int{}
	for _, item := range v.list() {
		var d semantics.Declaration
		if item.isMapping() {
			d = readSubscription(item, subscriptionLines)
		} else {
			d, _ = parse(item, parseDeclaration)
		}
		c.Declared = append(c.Declared, d)
	}
}

// readSubscription adds the name it reads to lines, where the earlier ones are.
func readSubscription(v value, lines map[string]int) semantics.Declaration {
	var d semantics.Declaration
	fields := v.mapping(declarationKeys)
	v.require(fields, "topic", "/topic/prices")
	set(fields, "topic", &d.Destination, parseTopic)
	if set(fields, "selector", &d.Selector, parseSelector) {
		v.require(fields, "subscription", "billing")
	}
	if set(fields, "subscription", &d.Subscription, parseSubscriptionName) {
		name := fields["subscription"]
		if line, taken := lines[d.Subscription]; taken {
			name.reject("line %d declares a subscription of this name; rename one", line)
		} else {
			lines[d.Subscription] = name.line
		}
	}
	return d
}

// parseDeclaration also takes Artemis's ADDRESS::QUEUE, for a multicast address.
func parseDeclaration(text string) (d semantics.Declaration, err error) {
	address, queue, qualified := strings.Cut(strings.TrimSpace(text), "::")
	if !qualified {
		d.Destination, err = parseDeclared(text)
		return d, err
	}
	if strings.HasPrefix(address, semantics.Queue.Prefix()) {
		return d, errors.New("declare the queue of an anycast address by its name alone, and that of a multicast one as /topic/ADDRESS::QUEUE")
	}
	if d.Bind, err = parsePattern(semantics.Topic.Prefix() + strings.TrimPrefix(address, semantics.Topic.Prefix())); err == nil {
		d.Destination, err = parseDeclared(semantics.Queue.Prefix() + queue)
	}
	return d, err
}

func parseDeclared(text string) (semantics.Destination, error) {
	d, err := parsePattern(text)
	if err == nil && d.Kind == semantics.Queue && d.IsPattern() {
		err = errors.New("a queue cannot be declared with a wildcard; list each queue")
	}
	return d, err
}

func parseTopic(text string) (semantics.Destination, error) {
	d, err := parsePattern(text)
	if err == nil && d.Kind != semantics.Topic {
		err = fmt.Errorf(`expected a topic; a queue is declared by its name alone, as "- %s"`, d)
	}
	return d, err
}

func parseSubscriptionName(text string) (string, error) {
	if len(text) > semantics.MaxNameLength || strings.ContainsFunc(text, unicode.IsControl) {
		return "", fmt.Errorf("expected a name of at most %d bytes, without control characters", semantics.MaxNameLength)
	}
	return parseNonEmpty(text)
}

func parseSelector(text string) (string, error) {
	_, err := selector.Parse(text)
	return text, err
}
