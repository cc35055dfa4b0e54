package config

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"strings"
)

const defaultExchange = "amq.topic"

var (
	rabbitMQKeys = keys{known: append([]string{"url", "urls", "exchange"}, brokerKeys...), secret: []string{"url", "urls"}}
	amqpPorts    = map[string]string{"amqp": "5672", "amqps": "5671"}

	errNotAnAMQPURL = errors.New("expected amqp://user:password@host:port/vhost or the same with amqps://, " +
		"with any of / ? # % and space in the user or password percent-encoded")
)

func (b *Backend) readRabbitMQ(v value, entries []entry) {
	fields := rabbitMQKeys.pick(entries)
	b.readBrokerKeys(fields)
	b.Exchange = defaultExchange
	set(fields, "exchange", &b.Exchange, parseNonEmpty)

	urls, several := fields["urls"]
	if _, one := fields["url"]; one && several {
		urls.fail("url is given too; keep only one of the two")
	} else if !several {
		v.require(fields, "url", `"amqp://guest:guest@127.0.0.1:5672/"`)
	}
	fields.with("url", b.readURLs)
	fields.with("urls", b.readURLs)
}

func (b *Backend) readURLs(v value) {
	for _, item := range v.oneOrList() {
		u, ok := parse(item, parseAMQPURL)
		if !ok {
			continue
		}
		if b.TLS != nil && u.Scheme != "amqps" {
			item.fail("tls is set, but this URL would connect without it; write amqps://")
		}
		b.URLs = append(b.URLs, Secret(u.String()))
	}
}

// parseAMQPURL drops the errors of net/url, which quote the text.
func parseAMQPURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || amqpPorts[u.Scheme] == "" || u.Hostname() == "" || !isPort(cmp.Or(u.Port(), amqpPorts[u.Scheme])) {
		return nil, errNotAnAMQPURL
	}
	// A / ? or # in a password ends the host early, and the password would be shown as one.
	if strings.Contains(u.EscapedPath()+u.RawQuery, "@") || strings.Contains(text, "#") {
		return nil, errNotAnAMQPURL
	}
	return u, nil
}

// nodesOf leaves only the scheme, address and virtual host of each URL.
func nodesOf(urls []Secret) []string {
	var nodes []string
	for _, text := range urls {
		if u, err := parseAMQPURL(string(text)); err == nil {
			address := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), amqpPorts[u.Scheme]))
			nodes = append(nodes, u.Scheme+"://"+address+cmp.Or(u.EscapedPath(), "/"))
		}
	}
	return nodes
}
