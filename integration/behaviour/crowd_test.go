package behaviour

import (
	"fmt"
	"strconv"
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestHundredsOfSelectorsShareAQueue(t *testing.T) {
	rig.Run(t, "", func(t *testing.T, g *rig.Gateway) {
		const selectors, misses = 300, 5000
		queue, producer, consumer := g.Queue("q"), g.Connect(), g.Connect()
		sendRound := func(round string) {
			for n := range misses + selectors {
				producer.Post(queue, round+strconv.Itoa(n-misses), "n:"+strconv.Itoa(n-misses))
			}
			producer.Sync()
		}
		sendRound("waiting")
		var subs []*rig.Subscription
		for n := range selectors {
			// Every tenth is of a kind that no index can hold.
			form := "selector:n = %d"
			if n%10 == 0 {
				form = "selector:n >= %d AND n <= %[1]d"
			}
			subs = append(subs, consumer.Subscribe(queue, fmt.Sprintf(form, n)))
		}
		sendRound("live")
		for n, sub := range subs {
			sub.Expect("waiting"+strconv.Itoa(n), "live"+strconv.Itoa(n))
		}
	})
}
