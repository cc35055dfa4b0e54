package activemq

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"jmsgate/semantics"
)

type rule struct {
	Match              string `yaml:"match"`
	redelivery         `yaml:",inline"`
	deadLetters        `yaml:",inline"`
	DefaultTTL         string `yaml:"default_ttl,omitempty"`
	SubscriptionExpiry string `yaml:"subscription_expiry,omitempty"`
}

type redelivery struct {
	MaxDeliveries int     `yaml:"max_deliveries"`
	Delay         string  `yaml:"redelivery_delay"`
	Backoff       float64 `yaml:"redelivery_backoff"`
	MaxDelay      string  `yaml:"redelivery_max_delay,omitempty"`
}

type deadLetters struct {
	Queue   string `yaml:"dead_letter,omitempty"`
	Expired bool   `yaml:"dead_letter_expired"`
}

const sharedDeadLetters = "/queue/ActiveMQ.DLQ"

var everything = []semantics.Destination{{Kind: semantics.Queue, Name: ">"}, {Kind: semantics.Topic, Name: ">"}}

// policyMap is one of Classic's, in which the most exact pattern counts.
type policyMap[T any] map[semantics.Destination]T

func (m policyMap[T]) lookUp(d semantics.Destination, patterns []semantics.Destination, implicit T) T {
	for _, pattern := range patterns {
		if policy, found := m[pattern]; found && pattern.Covers(d) {
			return policy
		}
	}
	return implicit
}

// byExactness puts each pattern before those that cover it.
func byExactness(a, b semantics.Destination) int {
	open := func(d semantics.Destination) int { return strings.Count(d.Name, ">") }
	words := func(d semantics.Destination) int { return strings.Count(d.Name, ".") }
	stars := func(d semantics.Destination) int { return strings.Count(d.Name, "*") }
	return cmp.Or(int(a.Kind)-int(b.Kind), open(a)-open(b), words(b)-words(a), stars(a)-stars(b), strings.Compare(a.Name, b.Name))
}

func (im *importer) readRules() {
	retries, burials, patterns := policyMap[redelivery]{}, policyMap[deadLetters]{}, slices.Clone(everything)
	for _, e := range im.broker.find("redeliveryPlugin") {
		if !im.flag(e, "fallbackToDeadLetter", true) || !im.flag(e, "sendToDlqIfMaxRetriesExceeded", true) {
			im.note(e, "a message that fails too often always becomes a dead letter")
		}
	}
	for _, e := range im.broker.find("redeliveryPolicy") {
		policy := im.readRedelivery(e)
		for _, d := range im.patternsOf(e) {
			retries[d], patterns = policy, append(patterns, d)
		}
	}
	for _, e := range im.broker.find("policyEntry") {
		e.take("prioritizedMessages") // always so
		policyOf := im.readDeadLetters(e)
		for _, d := range im.patternsOf(e) {
			burials[d], patterns = policyOf(d), append(patterns, d)
		}
	}
	slices.SortFunc(patterns, byExactness)
	var ttl string
	for _, e := range im.broker.find("timeStampingBrokerPlugin") {
		ttl = positiveMillis(im.number(e, "zeroExpirationOverride", 0))
	}
	expiry := positiveMillis(im.number(im.broker, "offlineDurableSubscriberTimeout", 0))
	var written []semantics.Destination
	for _, d := range patterns {
		if slices.ContainsFunc(written, func(earlier semantics.Destination) bool { return earlier.Covers(d) }) {
			continue
		}
		// Classic's client redelivers six times, a second apart, and its broker has one queue for all dead letters.
		r := rule{
			Match: d.String(), DefaultTTL: ttl,
			redelivery:  retries.lookUp(d, patterns, redelivery{MaxDeliveries: 7, Delay: "1s", Backoff: 1}),
			deadLetters: burials.lookUp(d, patterns, deadLetters{sharedDeadLetters, true}),
		}
		if d.Kind == semantics.Topic {
			r.SubscriptionExpiry = expiry
		}
		written, im.Destinations = append(written, d), append(im.Destinations, r)
	}
	im.note(im.broker, "the first retry is at once; messages that are not persistent become dead letters too, where ActiveMQ drops them")
}

// patternsOf takes an entry that names none for the default one.
func (im *importer) patternsOf(e *element) []semantics.Destination {
	named := len(e.attributes)
	patterns := slices.Concat(im.destinations(e, "queue", semantics.Queue), im.destinations(e, "topic", semantics.Topic))
	if len(e.attributes) == named && e.take("tempQueue")+e.take("tempTopic") == "" {
		return everything
	}
	return patterns
}

func positiveMillis(millis float64) string {
	if millis < 1 {
		return ""
	}
	return (time.Duration(min(millis, math.MaxInt64/2e6)) * time.Millisecond).String()
}

func (im *importer) readRedelivery(e *element) redelivery {
	first := im.number(e, "initialRedeliveryDelay", 1000)
	delay, factor := im.number(e, "redeliveryDelay", first), im.number(e, "backOffMultiplier", 5)
	longest := im.number(e, "maximumRedeliveryDelay", -1)
	policy := redelivery{MaxDeliveries: math.MaxInt32, Backoff: 1}
	if retries := im.number(e, "maximumRedeliveries", 6); retries >= 0 {
		policy.MaxDeliveries = int(min(retries+1, math.MaxInt32))
	}
	if im.flag(e, "useExponentialBackOff", false) && factor > 1 {
		if longest < 0 {
			longest = float64((24 * time.Hour).Milliseconds())
		}
		delay, policy.Backoff, policy.MaxDelay = first, factor, positiveMillis(max(longest, first))
	}
	policy.Delay = cmp.Or(positiveMillis(delay), "0")
	return policy
}

func (im *importer) readDeadLetters(entry *element) func(semantics.Destination) deadLetters {
	policy := deadLetters{sharedDeadLetters, true}
	for _, e := range entry.find("sharedDeadLetterStrategy") {
		policy.Expired = im.flag(e, "processExpired", true)
		e.take("processNonPersistent")
		for _, queue := range e.find("queue") {
			for _, d := range im.named(queue) {
				policy.Queue = d.String()
			}
		}
	}
	for _, e := range entry.find("discarding", "discardingDeadLetterStrategy") {
		policy.Expired = false
		im.note(e, "expired messages are discarded, but those that fail too often go to %s", policy.Queue)
	}
	for _, e := range entry.find("individualDeadLetterStrategy") {
		return im.readIndividual(e)
	}
	return func(semantics.Destination) deadLetters { return policy }
}

func (im *importer) readIndividual(e *element) func(semantics.Destination) deadLetters {
	expired := im.flag(e, "processExpired", true)
	for _, implied := range []string{"processNonPersistent", "useQueueForQueueMessages", "useQueueForTopicMessages"} {
		e.take(implied)
	}
	around := map[semantics.Kind][2]string{
		semantics.Queue: {cmp.Or(im.text(e, "queuePrefix"), "ActiveMQ.DLQ.Queue."), im.text(e, "queueSuffix")},
		semantics.Topic: {cmp.Or(im.text(e, "topicPrefix"), "ActiveMQ.DLQ.Topic."), im.text(e, "topicSuffix")},
	}
	return func(d semantics.Destination) deadLetters {
		prefix, suffix := around[d.Kind][0], around[d.Kind][1]
		if !d.IsPattern() {
			return deadLetters{semantics.Queue.Prefix() + prefix + d.Name + suffix, expired}
		}
		if prefix != "DLQ." || suffix != "" {
			im.note(e, "dead letters of %s go to DLQ.<name>, and not to %s<name>%s", d, prefix, suffix)
		}
		return deadLetters{Expired: expired}
	}
}
