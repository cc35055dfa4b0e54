package config

import (
	"errors"
	"strings"
	"time"

	"jmsgate/semantics"
)

// Placement ties a destination to what is already in a broker.
type Placement struct {
	// NativeName is a Kafka topic, or a RabbitMQ queue or routing key. Empty is the usual name.
	NativeName string
	Start      Start
}

// Start is where a Kafka topic is first read from. The zero value leaves that to the backend.
type Start struct {
	Earliest, Latest bool
	Time             time.Time
}

func (s Start) String() string {
	switch {
	case s.Earliest:
		return "earliest"
	case s.Latest:
		return "latest"
	case !s.Time.IsZero():
		return s.Time.Format(time.RFC3339Nano)
	}
	return ""
}

// PlacementOf returns what the rule of a destination says, if it has one.
func (c *Config) PlacementOf(d semantics.Destination) Placement {
	if rule := c.ruleCovering(d); rule != nil {
		return rule.Placement
	}
	return Placement{}
}

// Aliases are the destinations whose usual name in a broker is the native_name of another.
func (c *Config) Aliases() (aliases []semantics.Alias) {
	for _, rule := range c.Rules {
		backend, usual := c.BackendOf(rule.Match), semantics.Destination{Kind: rule.Match.Kind, Name: rule.NativeName}
		if backend.Type == Kafka { // its queues are topics too
			usual.Kind = semantics.Topic
		}
		if rule.NativeName != "" && c.BackendOf(usual).Name == backend.Name && c.PlacementOf(usual).NativeName == "" {
			aliases = append(aliases, semantics.Alias{Name: usual, Of: rule.Match})
		}
	}
	return aliases
}

func (c *Config) readPlacement(rule *Rule, fields mapping) {
	backend := c.BackendOf(rule.Match)
	if rule.Backend != "" { // it may be hidden by an earlier rule, which is reported already
		backend = c.backendNamed(rule.Backend)
	}
	if set(fields, "start", &rule.Start, parseStart) && backend.Type != "" && backend.Type != Kafka {
		fields["start"].fail("only a Kafka topic has a past to start in, and backend %q is %s; remove it", backend.Name, backend.Type)
	}
	name, ok := fields["native_name"]
	if !ok || !set(fields, "native_name", &rule.NativeName, parseNonEmpty) {
		return
	}
	switch other := c.sharingNativeName(rule, backend); {
	case rule.Match.IsPattern():
		name.fail("%s has a wildcard, and a native name is for one destination; give that one a rule of its own", rule.Match)
	case backend.Type == Embedded:
		name.fail("backend %q is embedded, and has no native names; remove it, or name another backend", backend.Name)
	case other != nil:
		name.reject("%s on line %d has this native name; a topic or queue of the broker can be only one destination", other.Match, other.Line)
	}
}

// sharingNativeName finds another rule that leads to the same thing in the broker.
func (c *Config) sharingNativeName(rule *Rule, backend Backend) *Rule {
	for i := range c.Rules {
		other := &c.Rules[i]
		// RabbitMQ's queues and routing keys are apart; Kafka has only topics.
		sameSpace := backend.Type == Kafka || other.Match.Kind == rule.Match.Kind
		if other != rule && other.NativeName == rule.NativeName && sameSpace && c.BackendOf(other.Match).Name == backend.Name {
			return other
		}
	}
	return nil
}

func parseStart(text string) (Start, error) {
	text = strings.ToUpper(strings.TrimSpace(text))
	if text == "EARLIEST" || text == "LATEST" {
		return Start{Earliest: text == "EARLIEST", Latest: text == "LATEST"}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04:05Z07:00", time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil && at.Unix() >= 0 {
			return Start{Time: at}, nil
		}
	}
	return Start{}, errors.New("expected earliest, latest, a date, or a time with its zone such as 2026-03-01T08:00:00Z")
}
