package kafka

import (
	"strings"
	"testing"

	"jmsgate/semantics"
)

func FuzzQueueNamesStayApart(f *testing.F) {
	f.Add("a.b", "a_b")
	f.Add("a--5f", "a_")
	f.Add("a-_", "a--2d_")
	f.Add(strings.Repeat("ü", 200), strings.Repeat("ü", 201))
	f.Fuzz(func(t *testing.T, a, b string) {
		first, _ := NativeName(Options{}, semantics.Destination{Kind: semantics.Queue, Name: a})
		second, _ := NativeName(Options{}, semantics.Destination{Kind: semantics.Queue, Name: b})
		if (first == second) != (a == b) || len(first) > maxTopicName || strings.ContainsFunc(first, illegal) || strings.Contains(first, "_") {
			t.Errorf("%q and %q are the topics %q and %q", a, b, first, second)
		}
	})
}

func TestTopicNamesThatAreRefused(t *testing.T) {
	for _, name := range []string{"jmsgate.state", "__consumer_offsets", "a b", "..", strings.Repeat("n", maxTopicName+1)} {
		if topic, err := NativeName(Options{}, topicNamed(name)); err == nil {
			t.Errorf("%q is the topic %q", name, topic)
		}
	}
}
