package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const defaultKafkaPort = "9092"

var (
	kafkaKeys = keys{
		known:  append([]string{"brokers", "sasl", "partitions", "replication_factor"}, brokerKeys...),
		secret: []string{"sasl"},
	}
	saslKeys       = keys{known: []string{"mechanism", "username", "password"}, secret: []string{"password"}}
	saslMechanisms = []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"}
)

// SASL is a login to Kafka. The zero value is none.
type SASL struct {
	// Mechanism is PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.
	Mechanism string
	Username  string
	Password  Secret
}

func (b *Backend) readKafka(v value, entries []entry) {
	fields := kafkaKeys.pick(entries)
	b.readBrokerKeys(fields)
	v.require(fields, "brokers", `["127.0.0.1:9092"]`)
	fields.with("brokers", func(v value) {
		for _, item := range v.oneOrList() {
			addresses, _ := parse(item, parseBrokers)
			b.Brokers = append(b.Brokers, addresses...)
		}
	})
	fields.with("sasl", b.SASL.read)
	set(fields, "partitions", &b.Partitions, countUpTo(10_000))
	set(fields, "replication_factor", &b.ReplicationFactor, countUpTo(math.MaxInt16))
}

// parseBrokers takes commas too, so that one variable can hold a cluster.
func parseBrokers(text string) ([]string, error) {
	var addresses []string
	for address := range strings.SplitSeq(text, ",") {
		address = strings.TrimSpace(address)
		u, err := url.Parse("//" + address)
		if err != nil || u.Host != address || u.Hostname() == "" || !isPort(cmp.Or(u.Port(), defaultKafkaPort)) {
			return nil, errors.New("expected host:port, such as 127.0.0.1:9092; a login goes under sasl, and TLS under tls")
		}
		addresses = append(addresses, net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultKafkaPort)))
	}
	return addresses, nil
}

func isPort(text string) bool {
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port > 0
}

func (s *SASL) read(v value) {
	fields := v.mapping(saslKeys)
	v.require(fields, "mechanism", "SCRAM-SHA-512")
	v.require(fields, "username", "jmsgate")
	v.require(fields, "password", `"${KAFKA_PASSWORD}"`)
	set(fields, "mechanism", &s.Mechanism, parseMechanism)
	set(fields, "username", &s.Username, parseNonEmpty)
	set(fields, "password", &s.Password, parseSecret)
}

func parseMechanism(text string) (string, error) {
	name := strings.ToUpper(strings.TrimSpace(text))
	if !slices.Contains(saslMechanisms, name) {
		return "", fmt.Errorf("unknown mechanism; use one of: %s", strings.Join(saslMechanisms, ", "))
	}
	return name, nil
}
