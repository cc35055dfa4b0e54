package config_test

import (
	"reflect"
	"testing"
	"time"

	"jmsgate/gateway/dialect"
	"jmsgate/semantics"
)

func TestListenerKeysAdjustItsDialect(t *testing.T) {
	cfg := mustParse(t, `listeners:
  - {url: "ws://localhost/stomp", implicit_replies: false, dialect: RabbitMQ, server: Old/1, default_type: topic,
     queue_prefixes: [jms.queue.], topic_prefixes: jms.topic., origins: ["http://Shop.test:80/", "*"]}`)
	want, _ := dialect.Named("rabbitmq")
	want.ImplicitReplies, want.Server, want.DefaultKind = false, "Old/1", semantics.Topic
	want.QueuePrefixes, want.TopicPrefixes = []string{"jms.queue."}, []string{"jms.topic."}
	l := cfg.Listeners[0]
	if l.String() != "ws://127.0.0.1:61614" || !reflect.DeepEqual(*l.Dialect, want) || !reflect.DeepEqual(l.Origins, []string{"http://shop.test", "*"}) {
		t.Errorf("got %s with %+v and %q", l, l.Dialect, l.Origins)
	}
}

func TestAMovedListenerKeepsItsSettings(t *testing.T) {
	cfg := mustParse(t, `listeners: [{url: "stomp://localhost:1", dialect: classic}, {url: "stomp://localhost:2", dialect: artemis}]`)
	if err := cfg.SetListeners("ws://localhost:3", "stomp://localhost:4", "stomp://localhost:5"); err != nil {
		t.Fatal(err)
	}
	if l := cfg.Listeners; l[0].Dialect != nil || l[1].Dialect.Name != "classic" || l[2].Dialect.Name != "artemis" {
		t.Errorf("got %+v, %+v and %+v", l[0].Dialect, l[1].Dialect, l[2].Dialect)
	}
}

func TestRuleKeysThatBoundADestination(t *testing.T) {
	want := semantics.DefaultPolicy()
	want.MaxBacklog, want.DefaultTTL, want.SubscriptionExpiry, want.DeadLetterExpired = 1000, 90*time.Second, 36*time.Hour, true
	cfg := mustParse(t, "destinations: [{match: /topic/a, max_backlog: 1_000, default_ttl: 90s, subscription_expiry: 1d12h, dead_letter_expired: true}]")
	if got := cfg.Rules[0].Policy; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
