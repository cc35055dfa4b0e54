package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"jmsgate/gateway/dialect"
	"jmsgate/semantics"
)

var (
	dialectKeys  = []string{"dialect", "server", "default_type", "queue_prefixes", "topic_prefixes", "implicit_replies"}
	listenerKeys = keys{known: append([]string{"url", "tls", "origins", "hosts"}, dialectKeys...)}
)

func (l *Listener) readSettings(item value, fields mapping) {
	if i := slices.IndexFunc(dialectKeys, fields.has); i >= 0 && l.IsHTTP() {
		fields[dialectKeys[i]].fail("%s:// has no dialect; move it to a listener for STOMP or AMQP", l.Scheme)
	} else if i >= 0 {
		l.Dialect = readDialect(fields)
	}
	switch {
	case l.IsSecure() && fields.has("tls"):
		l.TLS = readServerTLS(fields["tls"])
	case l.IsSecure():
		item.fail("%s:// needs a certificate; add tls: {cert: server.pem, key: server.key}", l.Scheme)
	case fields.has("tls"):
		fields["tls"].fail("%s:// is not encrypted; use %s, or remove tls", l.Scheme, secureSchemes)
	}
	if l.Origins = listOf(fields, "origins", parseOrigin); fields.has("origins") && !l.IsWebSocket() {
		fields["origins"].fail("web pages connect only to ws:// and wss://; move it to such a listener")
	}
	if l.Hosts = listOf(fields, "hosts", parseHostName); fields.has("hosts") && !l.IsHTTP() {
		fields["hosts"].fail("only http:// and https:// check the Host; move it to such a listener")
	}
}

func readDialect(fields mapping) *dialect.Dialect {
	d := dialect.Default()
	set(fields, "dialect", d, parseDialect)
	set(fields, "server", &d.Server, parseServerName)
	set(fields, "default_type", &d.DefaultKind, parseKind)
	set(fields, "implicit_replies", &d.ImplicitReplies, parseBool)
	d.QueuePrefixes = append(listOf(fields, "queue_prefixes", parseNonEmpty), d.QueuePrefixes...)
	d.TopicPrefixes = append(listOf(fields, "topic_prefixes", func(prefix string) (string, error) {
		if slices.Contains(d.QueuePrefixes, prefix) {
			return "", errors.New("it is in queue_prefixes too; keep only one")
		}
		return parseNonEmpty(prefix)
	}), d.TopicPrefixes...)
	return d
}

func parseDialect(text string) (dialect.Dialect, error) {
	d, known := dialect.Named(strings.ToLower(strings.TrimSpace(text)))
	if !known {
		return d, fmt.Errorf("unknown dialect; %s", suggest(text, dialect.Names))
	}
	return d, nil
}

func parseServerName(text string) (string, error) {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "", errors.New("expected one line, such as ActiveMQ/5.18.3")
	}
	return parseNonEmpty(text)
}

func parseKind(text string) (semantics.Kind, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "queue":
		return semantics.Queue, nil
	case "topic":
		return semantics.Topic, nil
	}
	return 0, errors.New("expected queue or topic")
}

var originForm = regexp.MustCompile(`^(\*|null|file://|[a-z][a-z0-9+.-]*://([\w*.-]+|\[[0-9a-f:.]+\])(:(\d+|\*))?)$`)

// parseOrigin returns the spelling of a browser, which leaves out a default port.
func parseOrigin(text string) (string, error) {
	origin := strings.ToLower(strings.TrimSpace(text))
	if origin != "file://" {
		origin = strings.TrimSuffix(origin, "/")
	}
	if !originForm.MatchString(origin) {
		return "", errors.New(`expected a scheme and a host with no path, such as https://shop.example.com or http://localhost:*, or "*" for any page`)
	}
	for scheme, port := range map[string]string{"http://": ":80", "https://": ":443"} {
		if strings.HasPrefix(origin, scheme) {
			origin = strings.TrimSuffix(origin, port)
		}
	}
	return origin, nil
}

var hostNameForm = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)

func parseHostName(text string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(text))
	if !hostNameForm.MatchString(name) {
		return "", errors.New("expected a host name with no scheme or port, such as gate.example.com")
	}
	return name, nil
}
