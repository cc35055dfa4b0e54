package dialect

import (
	"fmt"
	"strings"
	"testing"

	"jmsgate/semantics"
)

func reader(name string) Reader {
	d, _ := Named(name)
	d.QueuePrefixes = []string{"jms.queue."}
	return Reader{Dialect: &d, HasQueue: func(name string) bool { return name == "existing" }}
}

func TestAnAddressNamesTheSameThingsAsOnItsBroker(t *testing.T) {
	for _, c := range []struct{ dialect, text, targets, sources, shown string }{
		{"", "a", "[/queue/a]", "[/queue/a]", "/queue/a"},
		{"artemis", "a", "[/topic/a]", "[/topic/a]", "a"},
		{"artemis", "jms.queue.a", "[/queue/a]", "[/queue/a]", "jms.queue.a"},
		{"", "/topic/a, b,topic://c,/topic/a", "[/topic/a /queue/b /topic/c]", "[/topic/a /queue/b /topic/c /topic/a]", "/topic/a"},
		{"", "/queue/a?consumer.prefetchSize=1", "[/queue/a]", "[/queue/a]", "/queue/a"},
		{"classic", "/app/a", "[/queue//app/a]", "[/queue//app/a]", "/queue//app/a"},
		{"rabbitmq", "/reply-queue/back", "[/queue/back]", "[/queue/back]", "/queue/back"},
		{"artemis", "existing", "[/queue/existing]", "[/queue/existing]", "existing"},
		{"artemis", "a::q", "[/queue/q]", "[/queue/q] from /topic/a", "a"},
		{"", "/queue/a::q", "[/queue/q]", "[/queue/q /queue/a]", "/queue/q"},
		{"", "q::q", "[/queue/q]", "[/queue/q]", "/queue/q"},
		{"", "/exchange/amq.topic/a.b", "[/topic/a.b]", "[/topic/a.b]", "/topic/a.b"},
		{"", "/exchange/x/a.b", "[/topic/x.a.b]", "[/topic/x.a.b]", "/exchange/x/a.b"},
		{"", "/exchange/x", "[/topic/x]", "[/topic/x.>]", "/exchange/x/>"},
		{"", "/queue/a%2Fb", "[/queue/a%2Fb]", "[/queue/a%2Fb]", "/queue/a%2Fb"},
		{"rabbitmq", "/queue/a%2Fb", "[/queue/a/b]", "[/queue/a/b]", "/queue/a%2Fb"},
	} {
		r := reader(c.dialect)
		var spec semantics.ConsumerSpec
		targets, targetErr := r.Targets(c.text, 0)
		echo, sourceErr := r.Source(c.text, 0, &spec)
		if targetErr != nil || sourceErr != nil {
			t.Errorf("%q: %v, %v", c.text, targetErr, sourceErr)
			continue
		}
		sources := fmt.Sprint(append([]semantics.Destination{spec.From}, spec.Also...))
		if spec.Bind.Name != "" {
			sources += " from " + spec.Bind.String()
		}
		shown := string(r.AppendDestination(nil, echo, spec.From.Kind, []byte(spec.From.Name)))
		if fmt.Sprint(targets) != c.targets || sources != c.sources || shown != c.shown {
			t.Errorf("%q under %q: sends to %v, consumes %s, shown as %s; want %s, %s, %s", c.text, c.dialect, targets, sources, shown, c.targets, c.sources, c.shown)
		}
	}
}

func FuzzAnAddressReachesOnlyWellFormedNames(f *testing.F) {
	for _, seed := range []string{"/queue/a,b", "a::b", "/exchange/x/k%2F", "/private/delay.0s", "/temp-queue/x", ",", "::"} {
		f.Add(seed, uint8(0))
		f.Add(seed, uint8(1))
	}
	f.Fuzz(func(t *testing.T, text string, which uint8) {
		r := reader(Names[int(which)%len(Names)])
		var spec semantics.ConsumerSpec
		reached, _ := r.Targets(text, 0)
		if _, err := r.Source(text, 0, &spec); err == nil {
			reached = append(append(reached, spec.From), spec.Also...)
		}
		for _, d := range reached {
			if _, err := semantics.NewDestination(d.Kind, strings.TrimSuffix(d.Name, ".>")); err != nil || d.Kind == semantics.Private {
				t.Errorf("%q reaches %s: %v", text, d, err)
			}
		}
	})
}
