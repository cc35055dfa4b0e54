package config_test

import (
	"fmt"
	"strings"
	"testing"

	"jmsgate/gateway/config"
)

func parseBridges(list string) (*config.Config, error) {
	return config.Parse("bridge.yaml", []byte("bridges: ["+list+"]"))
}

func TestMistakesInBridgesAreNamed(t *testing.T) {
	const from = "name: a, from: /queue/a, "
	for list, want := range map[string]string{
		"{from: /queue/a, to: /queue/b}": "name is missing",
		"{" + from + "}":                 "to is missing",
		"{name: a, from: {url: 'stomp://h', destination: /queue/a, subscription: s}, to: /queue/b}": "only a /topic/ has a subscription",
		"{" + from + "to: /queue/a}": "cycle through a",
		"{" + from + "to: /topic/b}, {name: b, from: '/topic/>', to: /queue/a}":                    "cycle through a, b",
		"{" + from + "to: /queue/b}, {" + from + "to: /queue/c}":                                   "an earlier bridge has this name",
		"{" + from + "to: '/queue/b.*'}":                                                           "its wildcards must be those of /queue/a",
		"{" + from + "to: /queue/b, selector: 'a >'}":                                              "bridges[0].selector",
		"{" + from + "to: /queue/b, set: {priority: 12}}":                                          "from 0 to 9",
		"{" + from + "to: /queue/b, drop: message-id}":                                             "cannot change this header",
		"{" + from + "to: 'stomp://u:hunter2@h/queue/b'}":                                          "another broker is written as",
		"{" + from + "to: {url: 'tcp://u:hunter2@h', destination: /queue/b}}":                      "expected stomp://",
		"{" + from + "to: {url: 'stomp://u:hunter2/x@h', destination: /queue/b}}":                  "percent-encoded",
		"{" + from + "to: {url: stomp://u:x,hunter2@h, destination: /queue/b}}":                    "unknown key",
		"{" + from + "to: {url: 'stomp://u:hunter2@h'}}":                                           "destination is missing",
		"{" + from + "to: {url: 'stomp://u:hunter2@h', destination: /queue/b, tls: true}}":         "would connect without it",
		"{" + from + "to: {url: 'stomp://u:hunter2@h', destination: /queue/b, password: hunter2}}": "unknown key",
	} {
		if _, err := parseBridges(list); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: want %q and no password, got %v", list, want, err)
		}
	}
}

func TestABridgeShowsNoPassword(t *testing.T) {
	cfg, err := parseBridges("{name: a, from: {url: 'amqp://u:hunter2@h/shop', destination: 'a::b'}, to: {url: 'ws://u:hunter2@h/ws', destination: /topic/t}}")
	if err != nil {
		t.Fatal(err)
	}
	b := cfg.Bridges[0]
	if got := fmt.Sprint(b.From, ", ", b.To); got != "a::b at amqp://h:5672/shop, /topic/t at ws://h:80/ws" {
		t.Errorf("the ends are %s", got)
	}
	if shown := fmt.Sprintf("%v %+v %#v %#v", cfg, cfg, cfg, b.From.Remote); strings.Contains(shown, "hunter2") {
		t.Errorf("the password is in %s", shown)
	}
}
