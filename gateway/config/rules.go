package config

import (
	"errors"
	"math"
	"strings"

	"jmsgate/semantics"
)

const maxPriorityWindow = 10_000_000

var ruleKeys = keys{
	known: []string{
		"match", "backend", "max_deliveries", "redelivery_delay", "redelivery_backoff",
		"redelivery_max_delay", "dead_letter", "priority_window", "native_name", "start",
		"max_backlog", "alert_backlog", "default_ttl", "subscription_expiry", "dead_letter_expired",
	},
}

// Rule gives a policy and a backend to the destinations that match a pattern.
type Rule struct {
	semantics.Rule
	Placement
	// Line is where the file has the rule's pattern.
	Line int
}

// DeadLetterName is the rule's dead-letter queue, or the form of the default one.
func (r Rule) DeadLetterName() string {
	source := r.Match
	if source.IsPattern() {
		source.Name = "<name>"
	}
	return r.Policy.DeadLetterOf(source).String()
}

func (c *Config) readRules(v value) {
	var fieldsOfRules []mapping
	for _, item := range v.list() {
		fields := item.mapping(ruleKeys)
		item.require(fields, "match", "/queue/orders.>")
		var rule Rule
		fields.with("backend", func(v value) { rule.Backend = c.backendNamedBy(v) })
		rule.Policy = readPolicy(fields)
		if !set(fields, "match", &rule.Match, parsePattern) {
			continue
		}
		rule.Line = fields["match"].line
		if earlier := c.ruleCovering(rule.Match); earlier != nil {
			fields["match"].reject("this rule would never apply, because %s on line %d matches first; move it above that one, or join the two",
				earlier.Match, earlier.Line)
		}
		c.Rules, fieldsOfRules = append(c.Rules, rule), append(fieldsOfRules, fields)
	}
	// These depend on the backend, which a later rule may give to a dead-letter queue.
	for i, fields := range fieldsOfRules {
		c.readPlacement(&c.Rules[i], fields)
	}
}

// BrokerRules are the rules as package semantics takes them.
func (c *Config) BrokerRules() semantics.Rules {
	rules := make(semantics.Rules, len(c.Rules))
	for i, rule := range c.Rules {
		rules[i] = rule.Rule
	}
	return rules
}

func (c *Config) ruleCovering(d semantics.Destination) *Rule {
	for i, rule := range c.Rules {
		if rule.Match.Covers(d) {
			return &c.Rules[i]
		}
	}
	return nil
}

func readPolicy(fields mapping) semantics.Policy {
	p := semantics.DefaultPolicy()
	set(fields, "max_deliveries", &p.MaxDeliveries, countUpTo(math.MaxInt32))
	set(fields, "redelivery_backoff", &p.RedeliveryBackoff, parseFactor)
	set(fields, "dead_letter", &p.DeadLetter, parseDeadLetter)
	set(fields, "priority_window", &p.PriorityWindow, countUpTo(maxPriorityWindow))
	set(fields, "max_backlog", &p.MaxBacklog, countUpTo(math.MaxInt32))
	set(fields, "alert_backlog", &p.AlertBacklog, countUpTo(math.MaxInt32))
	set(fields, "default_ttl", &p.DefaultTTL, parseDuration)
	set(fields, "subscription_expiry", &p.SubscriptionExpiry, parseDuration)
	set(fields, "dead_letter_expired", &p.DeadLetterExpired, parseBool)

	// A default gives way to what the file says.
	hasDelay := set(fields, "redelivery_delay", &p.RedeliveryDelay, parseDuration)
	hasMax := set(fields, "redelivery_max_delay", &p.RedeliveryMaxDelay, parseDuration)
	switch {
	case p.RedeliveryDelay <= p.RedeliveryMaxDelay:
	case !hasMax:
		p.RedeliveryMaxDelay = p.RedeliveryDelay
	case !hasDelay:
		p.RedeliveryDelay = p.RedeliveryMaxDelay
	default:
		fields["redelivery_max_delay"].reject("it is less than redelivery_delay; use at least %s", p.RedeliveryDelay)
	}
	return p
}

func parsePattern(text string) (semantics.Destination, error) {
	d, err := semantics.ParseDestination(strings.TrimSpace(text))
	if err == nil && d.HasFalseWildcard() {
		err = errors.New("a wildcard is a whole word between dots: * for one word, as in orders.*, or > for the rest, as in orders.>")
	}
	return d, err
}

func parseDeadLetter(text string) (semantics.Destination, error) {
	d, err := parsePattern(text)
	if err == nil && (d.Kind != semantics.Queue || d.IsPattern()) {
		err = errors.New("expected one queue, without wildcards, such as /queue/failed")
	}
	return d, err
}
