package amqp_test

import (
	"testing"

	"jmsgate/integration/internal/rig"
)

// A drain is how JMS carries out receiveNoWait.
func TestADrainSeesWhatAnotherGatewayHasConfirmed(t *testing.T) {
	rig.RunOn(t, rig.Fleets(), listeners, func(t *testing.T, g *rig.Gateway) {
		w, sender := dial(t, g), g.ConnectTo(stompListener)
		w.consume(1, g.Name("q"))
		for delivered := range uint32(20) {
			sender.Send(g.Queue("q"), "m")
			expect(t, labels(w.drain(1, delivered, 1)...), "m")
		}
	})
}
