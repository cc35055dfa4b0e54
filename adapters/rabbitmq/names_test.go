package rabbitmq

import (
	"strings"
	"testing"

	"jmsgate/semantics"
)

func destination(kind semantics.Kind, name string) semantics.Destination {
	return semantics.Destination{Kind: kind, Name: name}
}

func TestNativeNames(t *testing.T) {
	o := Options{Place: func(d semantics.Destination) Placement {
		return Placement{NativeName: map[string]string{"placed": "legacy", "sneaky": "jmsgate.state", "broken": "a\nb"}[d.Name]}
	}}
	for name, want := range map[semantics.Destination]string{
		destination(semantics.Queue, "a.b"):                    "a.b",
		destination(semantics.Queue, "placed"):                 "legacy",
		destination(semantics.Queue, "amq.x"):                  "jmsgate.queue.amq.x",
		destination(semantics.Queue, "amq.gen-1"):              "amq.gen-1",
		destination(semantics.Private, "placed"):               "jmsgate.store.placed",
		destination(semantics.Topic, `a.#.\#.b#`):              `a.\#.\\#.b#`,
		destination(semantics.Queue, "jmsgate.state"):          "",
		destination(semantics.Queue, "sneaky"):                 "",
		destination(semantics.Queue, "broken"):                 "",
		destination(semantics.Topic, strings.Repeat("t", 256)): "",
	} {
		if got, err := NativeName(o, name); got != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %q and %v, want %q", name, got, err, want)
		}
	}
}

func TestLongNamesStayDistinct(t *testing.T) {
	o, long := Options{}.withDefaults(), strings.Repeat("ü", 200)
	if a, b := o.heldQueue(long+"a"), o.heldQueue(long+"b"); a == b || len(a) > maxShortString {
		t.Errorf("got %q and %q", a, b)
	}
}

func TestBindingKeys(t *testing.T) {
	for pattern, want := range map[string]string{">": "#", "a.*.>": "a.*.#", "a.#": `a.\#`, "a>": "a>"} {
		if got, err := (Options{}).withDefaults().bindingOf(destination(semantics.Topic, pattern)); err != nil || got.key != want {
			t.Errorf("%s gives %q and %v, want %q", pattern, got.key, err, want)
		}
	}
}

func TestABadURLIsNotShown(t *testing.T) {
	if _, err := Open(Options{URLs: []string{"amqp://user:secret@127.0.0.1:port/"}}); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}

func FuzzRoutingKey(f *testing.F) {
	f.Add(`#.\#.a#`)
	f.Fuzz(func(t *testing.T, topic string) {
		if key := routingKey(topic); topicOf(key) != topic || strings.Contains("."+key+".", ".#.") {
			t.Errorf("%q has the key %q", topic, key)
		}
	})
}
