package config_test

import (
	"strings"
	"testing"

	"jmsgate/gateway/config"
)

func rule(settings string) string { return "destinations:\n- {match: /queue/a, " + settings + "}" }

func kafka(settings string) string {
	return "backends: {k: {type: kafka, brokers: h, " + settings + "}}"
}

func rabbit(settings string) string { return "backends: {r: {type: rabbitmq, " + settings + "}}" }

// Each mistake must give one problem, which begins with place and holds fix.
var mistakes = []struct{ text, place, fix string }{
	{"limits:\n\tmemory: 1GiB", "2: not valid YAML", "indented with a tab"},
	{"limits:\n  memory: 1GiB\n\tmax_transactions: 1", "3: not valid YAML", "indented with a tab"},
	{"\nlimits: {memory: ${M}}", "2: not valid YAML", "in quotes"},
	{"limits:\n  memory: 1GiB\n    max_transactions: 1", "3: not valid YAML", "indentation"},
	{"```yaml\nlimits:", "1: not valid YAML", "Markdown fence"},
	{"limits:\n\u00a0 memory:\u00a01GiB\ndeclare:", "2: not valid YAML", "no-break space"},
	{"l\x00i\x00", "1: not valid YAML", "save it as UTF-8"},
	{"declare: [/queue/caf\xe9]", "1: declare[0]: found", "save the file as UTF-8"},
	{"auto_create: true\n---\nauto_create: false", "2: a second YAML document", "remove the ---"},
	{"hello", `1: found "hello"`, "expected keys and values"},

	{"listener: []", "1: listener: unknown key", `did you mean "listeners"?`},
	{"LIMITS: {}", "1: LIMITS: unknown key", `did you mean "limits"?`},
	{rule("maxDeliveries: 3"), "2: destinations[0].maxDeliveries: unknown key", `did you mean "max_deliveries"?`},
	{"limits: {colour: red}", "1: limits.colour: unknown key", "use one of: max_message_size, memory"},
	{`"a\nb": 1`, `1: "a\nb": unknown key`, "use one of"},
	{"auto_create: true\nauto_create: false", "2: auto_create", "already on line 1"},
	{"auto_create:\u00a0true\n\nusers: []", "1:", "no-break space"},
	{rule("alert_backlog: 0"), "2: destinations[0].alert_backlog", "whole number"},
	{"fleet: {secret: s}", "1: fleet", `backend "local" is embedded`},
	{inFleet("listen: '127.0.0.1:1'"), "1: fleet", "secret is missing"},
	{inFleet("secret: s, listen: ':1'"), "1: fleet", "advertise is missing"},
	{inFleet("secret: s, listen: '127.0.0.1:8161'"), "1: fleet", "a listener has the address"},
	{inFleet("secret: s, advertise: '0.0.0.0:1'"), "1: fleet.advertise", "no other gateway can dial"},
	{inFleet("secret: s, advertise: gate-1"), "1: fleet.advertise", "a host and a port"},
	{inFleet("secret: s, tls: true"), "1: fleet.tls", "expected files"},
	{rule("max_backlog: 0"), "2: destinations[0].max_backlog", "from 1 to"},
	{rule("default_ttl: 5"), "2: destinations[0].default_ttl", "with a unit"},
	{"auto_create: maybe", `1: auto_create: found "maybe"`, "true or false"},
	{"auto_create:", "1: auto_create: found no value", "give one"},
	{"auto_create: [true]", "1: auto_create: found a list", "a single value"},
	{"auto_create: ${JMSGATE_UNSET}", `1: auto_create: found "${JMSGATE_UNSET}"`, "the environment has no JMSGATE_UNSET"},

	{"listeners: []", "1: listeners", "no client could connect"},
	{"listeners: {url: x}", "1: listeners: found keys and values", "expected a list"},
	{"listeners: [{}]", "1: listeners[0]", "url is missing"},
	{"listeners: [127.0.0.1:61613]", "1: listeners[0]: found", "such as stomp://127.0.0.1:61613"},
	{"listeners: [{url: 'stomp://0.0.0.0:1'}]", `1: listeners[0].url: found "stomp://0.0.0.0:1"`, "add users, or allow_anonymous: true"},
	{"listeners: ['stomp://:1']", "1: listeners[0]", "beyond loopback"},
	{"listeners: ['stomp://example.invalid']", "1: listeners[0]", "expected an IP address"},
	{"listeners: ['http://0.0.0.0']", "1: listeners[0]", "beyond loopback"},
	{"listeners: ['https://127.0.0.1']", "1: listeners[0]", "needs a certificate"},
	{"listeners: [{url: 'http://127.0.0.1', dialect: classic}]", "1: listeners[0].dialect", "has no dialect"},
	{"listeners: [{url: 'http://127.0.0.1', hosts: 'a:80'}]", "1: listeners[0].hosts", "no scheme or port"},
	{"listeners: [{url: 'ws://127.0.0.1', hosts: a}]", "1: listeners[0].hosts", "only http://"},
	{"listeners: ['stomp://127.0.0.1:1']\nbridges: [{name: b, from: /queue/a, to: {url: 'stomp://127.0.0.1:1', destination: /queue/b}}]", "2: bridges[0].to.url", "own listener"},
	{"listeners: ['wss://127.0.0.1']", "1: listeners[0]", "needs a certificate"},
	{"listeners: [{url: 'wss://127.0.0.1', tls: true}]", "1: listeners[0].tls", "{cert: server.pem"},
	{"listeners: [{url: 'amqps://127.0.0.1', tls: {key: tls.go}}]", "1: listeners[0].tls", "cert is missing"},
	{"listeners: [{url: 'ws://127.0.0.1', tls: {}}]", "1: listeners[0].tls", "not encrypted"},
	{"listeners: [{url: 'stomp://127.0.0.1', origins: ['*']}]", "1: listeners[0].origins", "only to ws://"},
	{"listeners: [{url: 'ws://127.0.0.1', origins: [example.com]}]", "1: listeners[0].origins[0]", "a scheme and a host"},
	{"listeners: [{url: 'ws://127.0.0.1', origins: 'http://a/b'}]", "1: listeners[0].origins", "no path"},
	{"listeners: [{url: 'ws://127.0.0.1', dialect: classik}]", "1: listeners[0].dialect", "classic"},
	{"listeners: [{url: 'ws://127.0.0.1', default_type: anycast}]", "1: listeners[0].default_type", "queue or topic"},
	{`listeners: [{url: 'ws://127.0.0.1', server: "a\nb"}]`, "1: listeners[0].server", "one line"},
	{"listeners: [{url: 'ws://127.0.0.1', queue_prefixes: a., topic_prefixes: a.}]", "1: listeners[0].topic_prefixes", "keep only one"},
	{"listeners: ['tcp://127.0.0.1']", "1: listeners[0]", "use stomp://"},
	{"listeners: ['stomp://127.0.0.1:70000']", "1: listeners[0]", "65535"},
	{"listeners: ['stomp://127.0.0.1/a']", "1: listeners[0]", "only a host and a port"},
	{"listeners:\n- stomp://127.0.0.1:61613\n- stomp://localhost", "3: listeners[1]", "an earlier listener"},

	{"backends: {k: {type: rabbit}}", `1: backends.k.type: found "rabbit"`, `did you mean "rabbitmq"?`},
	{"backends: {k: {type: disk}}", "1: backends.k.type", "embedded, kafka, rabbitmq"},
	{"backends: {k: {dir: x}}", "1: backends.k", "add type: embedded"},
	{"backends: {type: embedded}", "1: backends.type", "under its name"},
	{"backends: {k: {type: embedded, dir: ~/x}}", "1: backends.k.dir", "${HOME}/x"},
	{"backends: {k: {type: embedded, dir: ''}}", "1: backends.k.dir", "empty"},
	{"backends:\n a: {type: embedded}\n b: {type: embedded, dir: data/}\ndefault_backend: a", "3: backends.b", "the same place"},
	{"backends:\n a: {type: kafka, brokers: h}\n b: {type: kafka, brokers: 'i,h:9092'}\ndefault_backend: a", "3: backends.b", "prefix of its own"},
	{"backends: {a: {type: embedded}, b: {type: embedded, dir: b}}", "1: backends", "default_backend: a"},
	{"default_backend: locl", `1: default_backend: found "locl"`, `did you mean "local"?`},
	{rule("backend: rabbit"), "2: destinations[0].backend", "use one of: local"},

	{"backends: {k: {type: kafka}}", "1: backends.k", "brokers is missing"},
	{"backends: {k: {type: kafka, brokers: []}}", "1: backends.k.brokers", "empty"},
	{"backends: {k: {type: kafka, brokers: ['PLAINTEXT://h:1']}}", "1: backends.k.brokers[0]", "host:port"},
	{"backends: {k: {type: kafka, brokers: 'h:70000'}}", "1: backends.k.brokers", "host:port"},
	{kafka("dir: x"), "1: backends.k.dir: unknown key", "use one of: brokers"},
	{kafka("partitions: 0"), `1: backends.k.partitions: found "0"`, "from 1"},
	{kafka("prefix: a/b"), "1: backends.k.prefix", "letters, digits"},
	{kafka("prefix: ''"), "1: backends.k.prefix", "1 to 64"},
	{kafka("send_timeout: 0"), "1: backends.k.send_timeout", "at least 1s"},
	{kafka("create: "), "1: backends.k.create: found no value", "give one"},
	{kafka("sasl: {mechanism: GSSAPI, username: u, password: p}"), "1: backends.k.sasl.mechanism", "SCRAM-SHA-256"},
	{kafka("sasl: {mechanism: PLAIN, username: u}"), "1: backends.k.sasl", "password is missing"},
	{kafka("tls: ca.pem"), "1: backends.k.tls", "{ca: ca.pem}"},
	{kafka("tls: {ca: absent.pem}"), `1: backends.k.tls.ca: found "absent.pem"`, "no such file"},
	{kafka("tls: {ca: tls.go}"), "1: backends.k.tls.ca", "no certificate"},
	{kafka("tls: {cert: tls.go}"), "1: backends.k.tls", "key is missing"},
	{kafka("tls: {cert: tls.go, key: tls.go}"), "1: backends.k.tls", "PEM files of one pair"},
	{rabbit(""), "1: backends.r", "url is missing"},
	{rabbit("url: 'amqp://a', urls: ['amqp://b']"), "1: backends.r.urls", "only one"},
	{rabbit("urls: ['amqp://a', 'http://b']"), "1: backends.r.urls[1]", "amqp://user:password@"},
	{rabbit("url: 'amqp://a', tls: true"), "1: backends.r.url", "write amqps://"},

	{rule("native_name: a"), "2: destinations[0].native_name", "is embedded"},
	{rule("start: latest"), "2: destinations[0].start", "only a Kafka topic"},
	{rule("start: yesterday") + "\n" + kafka(""), "2: destinations[0].start", "earliest, latest"},
	{"destinations: [{match: /queue/a.*, native_name: a}]\n" + kafka(""), "1: destinations[0].native_name", "has a wildcard"},
	{rule("native_name: x") + "\n- {match: /topic/b, native_name: x}\n" + kafka(""), "3: destinations[1].native_name", "/queue/a on line 2"},

	{"users: [{name: a}]", "1: users[0]", "password is missing"},
	{"users: [{password: p}]", "1: users[0]", "name is missing"},
	{"users: [{name: a, password: ''}]", "1: users[0].password", "empty"},
	{`users: [{name: a, password: "p\n"}]`, "1: users[0].password", "line break"},
	{"users: [{name: a, password: p, password_hash: h}]", "1: users[0].password_hash", "only one"},
	{"users: [{name: a, password_hash: h}]", "1: users[0].password_hash", "jmsgate passwd"},
	{"users:\n- {name: a, password: p}\n- {name: a, password: q}", "3: users[1].name", "an earlier user"},
	{"users: [{name: a, password: p, send: [/queue/a*]}]", "1: users[0].send[0]", "a whole word"},
	{"users: [{name: a, password: p, receive: orders}]", "1: users[0].receive", "must begin with /queue/"},
	{"users: [{name: a, password: p, admin: all}]", "1: users[0].admin", "true, false, or patterns"},
	{"users: [{name: a, certificate: a.pem}]", "1: users[0].certificate", "a name that the certificate bears"},
	{"users:\n- {name: a, certificate: c}\n- {name: b, certificate: c}", "3: users[1].certificate", "an earlier user"},
	{"users: [{name: a, password: p}]\nallow_anonymous: true", "2: allow_anonymous", "every client must log in"},

	{"declare: [orders]", "1: declare[0]", "/queue/ or /topic/"},
	{"declare: [/queue/a.*]", "1: declare[0]", "list each queue"},
	{"declare: [{topic: /queue/a}]", "1: declare[0].topic", "by its name alone"},
	{"declare: [{subscription: s}]", "1: declare[0]", "topic is missing"},
	{"declare: [{topic: /topic/a, selector: a = 1}]", "1: declare[0]", "subscription is missing"},
	{"declare: [{topic: /topic/a, subscription: s, selector: a = }]", `1: declare[0].selector: found "a ="`, "position 4"},
	{"declare:\n- {topic: /topic/a, subscription: s}\n- {topic: /topic/b, subscription: s}", "3: declare[1].subscription", "line 2"},

	{"destinations: [{max_deliveries: 1}]", "1: destinations[0]", "match is missing"},
	{"destinations: [{match: /queue/a*}]", "1: destinations[0].match", "a whole word"},
	{"destinations: [{match: /queue/a.#}]", "1: destinations[0].match", "> for the rest"},
	{"destinations:\n- match: /queue/a.>\n- match: /queue/a.*.c", "3: destinations[1].match", "/queue/a.> on line 2 matches first"},
	{rule("max_deliveries: 0"), `2: destinations[0].max_deliveries: found "0"`, "from 1"},
	{rule("priority_window: 2.5"), "2: destinations[0].priority_window", "whole number"},
	{rule("redelivery_delay: 500"), `2: destinations[0].redelivery_delay: found "500"`, "with a unit"},
	{rule("redelivery_delay: -1s"), "2: destinations[0].redelivery_delay", "negative"},
	{rule("redelivery_delay: 5ns"), "2: destinations[0].redelivery_delay", "1ms"},
	{rule("redelivery_backoff: 0.5"), "2: destinations[0].redelivery_backoff", "at least 1"},
	{rule("redelivery_backoff: NaN"), "2: destinations[0].redelivery_backoff", "at least 1"},
	{rule("redelivery_delay: 5s, redelivery_max_delay: 1s"), "2: destinations[0].redelivery_max_delay", "at least 5s"},
	{rule("dead_letter: /topic/a"), "2: destinations[0].dead_letter", "one queue"},
	{rule("dead_letter: /queue/a.>"), "2: destinations[0].dead_letter", "without wildcards"},

	{"limits: {memory: 256}", `1: limits.memory: found "256"`, "with a unit"},
	{"limits: {memory: 256M}", "1: limits.memory", "with a unit"},
	{"limits: {memory: 256KiB}", "1: limits.memory", "expected a size from"},
	{"limits: {max_message_size: 9GiB}", "1: limits.max_message_size", "to 1GiB"},
	{"limits: {max_message_size: 64MiB, memory: 32MiB}", "1: limits.memory", "lower max_message_size"},
}

func TestAMistakeGetsItsPlaceAndAFix(t *testing.T) {
	for _, m := range mistakes {
		_, err := config.Parse("f.yaml", []byte(m.text))
		if err == nil {
			t.Errorf("%q was accepted", m.text)
			continue
		}
		got := err.Error()
		if !strings.HasPrefix(got, "f.yaml:"+m.place) || !strings.Contains(got, m.fix) || strings.Contains(got, "\n") {
			t.Errorf("%q\n got %s\nwant f.yaml:%s ... %s", m.text, got, m.place, m.fix)
		}
	}
}

func TestAllMistakesAreReportedInLineOrder(t *testing.T) {
	t.Setenv("CREATE", "perhaps")
	_, err := config.Parse("f.yaml", []byte("limits: {max_transactions: 0}\nauto_create: ${CREATE}\nfleets: {}"))
	if err == nil {
		t.Fatal("accepted")
	}
	equal(t, "problems", strings.Split(err.Error(), "\n"), []string{
		`f.yaml:1: limits.max_transactions: found "0": expected a whole number from 1 to 2147483647`,
		`f.yaml:2: auto_create: found "perhaps" (from "${CREATE}"): expected true or false`,
		`f.yaml:3: fleets: unknown key; did you mean "fleet"?`,
	})
}

func inFleet(settings string) string {
	return "fleet: {" + settings + "}\nbackends: {k: {type: kafka, brokers: h}}"
}
