package config_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"jmsgate/gateway/config"
)

const password = "hunter2"

func TestNoMistakeShowsAPassword(t *testing.T) {
	t.Setenv("BAD_URL", "amqp://u:hunter2@h:port")
	for _, text := range []string{
		rabbit("url: 'amqp://u:hunter2%zz@h'"),
		rabbit("url: 'amqp://u:12/hunter2@h'"),
		rabbit("url: 'amqp://u:12?hunter2@h'"),
		rabbit("url: 'amqp://u:12#hunter2@h'"),
		rabbit("url: 'amqp://u:hunter2'"),
		rabbit("url: 'u:hunter2@h'"),
		rabbit("url: '${BAD_URL}'"),
		rabbit("urls: ['amqp://u:hunter2@h'], tls: true"),
		rabbit("url: amqp://u:p,hunter2@h"),
		rabbit("url:amqp://u:hunter2@h"),
		"backends: {r: 'amqp://u:hunter2@h'}",
		"backends: amqp://u:hunter2@h",
		"backends: {amqp://u:hunter2@h, a: {type: embedded}}\ndefault_backend: zzz",
		"backends: {k: {type: kafka, brokers: '${BAD_URL}'}}",
		"backends: {k: {type: kafka, brokers: ['u:hunter2@h']}}",
		kafka("sasl: hunter2"),
		kafka("sasl: {mechanism: PLAIN, username: u, password:hunter2}"),
		kafka("tls: {key: hunter2}"),
		"listeners: ['stomp://u:12/hunter2@127.0.0.1']",
		"users: hunter2",
		"users: ['shop:hunter2']",
		"users: [{name: a, password: p,hunter2,hunter2}]",
		"users: [{name: a, password: *hunter2}]",
		"users: [{name: a, password: {hunter2}}]",
		"users: [{name: a, password_hash: hunter2}]",
		"users: [{<<: hunter2}]",
		`users: [{name: a, password: "hunter2\t"}]`,
		"users: [{name: a, password: 'hunter2${JMSGATE_UNSET}'}]",
	} {
		if _, err := config.Parse("f.yaml", []byte(text)); err == nil || strings.Contains(err.Error(), password) {
			t.Errorf("%s\ngot %v", text, err)
		}
	}
	if err := config.Default().SetListeners("stomp://u:hunter2@127.0.0.1"); err == nil || strings.Contains(err.Error(), password) {
		t.Errorf("SetListeners: got %v", err)
	}
}

func TestAPrintedConfigShowsNoPassword(t *testing.T) {
	cfg := mustParse(t, `
users: [{name: a, password: hunter2}]
default_backend: r
backends:
  r: {type: rabbitmq, url: "amqp://u:hunter2@h"}
  k: {type: kafka, brokers: h, sasl: {mechanism: PLAIN, username: u, password: hunter2}}
`)
	var out bytes.Buffer
	fmt.Fprintf(&out, "%v %+v %#v %q", cfg, cfg, cfg, cfg.Backends[0].Places())
	slog.New(slog.NewTextHandler(&out, nil)).Info("", "password", cfg.Users[0].Password)
	equal(t, "JSON", json.NewEncoder(&out).Encode(cfg.Users), nil)
	if strings.Contains(out.String(), password) {
		t.Error(out.String())
	}
	equal(t, "the password itself", string(cfg.Users[0].Password), password)
}
