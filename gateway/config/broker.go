package config

import (
	"errors"
	"fmt"
	"regexp"
	"time"
)

const (
	defaultPrefix      = "jmsgate."
	defaultSendTimeout = 20 * time.Second
)

// brokerKeys are those that Kafka and RabbitMQ have in common.
var brokerKeys = []string{"type", "tls", "prefix", "create", "send_timeout"}

// These are the characters of a Kafka topic, and RabbitMQ takes them too.
var prefixPattern = regexp.MustCompile(`^[A-Za-z0-9._-]{1,64}$`)

func (b *Backend) readBrokerKeys(fields mapping) {
	b.Prefix, b.Create, b.SendTimeout = defaultPrefix, true, defaultSendTimeout
	fields.with("tls", func(v value) { b.TLS = readTLS(v) })
	set(fields, "prefix", &b.Prefix, parsePrefix)
	set(fields, "create", &b.Create, parseBool)
	set(fields, "send_timeout", &b.SendTimeout, parseTimeout)
}

func parsePrefix(text string) (string, error) {
	if !prefixPattern.MatchString(text) {
		return "", fmt.Errorf("expected 1 to 64 letters, digits, dots, dashes or underscores, such as %q", defaultPrefix)
	}
	return text, nil
}

func parseTimeout(text string) (time.Duration, error) {
	d, err := parseDuration(text)
	if err != nil || d < time.Second {
		return 0, errors.New("expected a duration of at least 1s, such as 20s or 2m")
	}
	return d, nil
}
