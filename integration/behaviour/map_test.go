package behaviour

import (
	"strconv"
	"testing"

	"jmsgate/integration/internal/rig"
)

const mapJSON = "transformation:jms-map-json"

func TestAMapsJSONIsUntouchedBetweenSTOMPPeers(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		bodies := []string{
			`{"map":{"entry":[{"string":["k","v"]},{"string":"n","int":5}]}}`,
			`{ "z": 9007199254740993, "a": [1.0, "\u00e9"] }`,
			`{}`,
		}
		c := g.Connect()
		for _, body := range bodies {
			c.Send(g.Queue("q"), body, mapJSON)
		}
		g.Restart()
		sub := g.Subscribe(g.Queue("q"), mapJSON, cumulative)
		for _, m := range sub.Expect(bodies...) {
			m.Has(mapJSON).Lacks("transformation-error").Nack("requeue:false")
		}
		g.ExpectQueue(g.DeadLetters("q"), bodies...)[0].Has(mapJSON)
	})
}

func TestABodyThatIsNoMapStaysAsItIs(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		sub := g.Subscribe(g.Queue("q"))
		sub.Send(g.Queue("q"), "{broken", mapJSON)
		if m := sub.Take("{broken"); m.Headers["transformation-error"] == "" {
			t.Errorf("no transformation-error in %v", m)
		}
		const serialized = "\xac\xed\x00\x05t\x00\x01a"
		headers := []string{"content-type:application/x-java-serialized-object", "content-length:" + strconv.Itoa(len(serialized))}
		sub.Send(g.Queue("q"), serialized, headers...)
		sub.Take(serialized).Has(headers...)
	})
}
