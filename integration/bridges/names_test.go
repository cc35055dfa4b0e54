package bridges

import (
	"strings"
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestAMappedNameThatTheBackendCannotHaveDoesNotStopABridge(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, `
destinations: [{match: /topic/@.out.>, backend: kafka}]
bridges: [{name: b, from: /topic/@.in.>, to: /topic/@.out.>}]
`, rig.Embedded, rig.Kafka)
	out, c := g.Subscribe(g.Topic("out.good")), g.Connect()
	c.Send(g.Topic("in.with space"), "bad")
	c.Send(g.Topic("in.good"), "good")
	out.Expect("good")
	if reason := g.Subscribe(g.DeadLetters("in.with space")).Take("bad").Headers["dead-letter-reason"]; !strings.Contains(reason, "with space") {
		t.Errorf("the reason is %q", reason)
	}
}
