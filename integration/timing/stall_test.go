package timing

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

const smallMemory = "limits: {memory: 4MiB}"

// flood is twice the memory.
func flood() []string {
	bodies := make([]string, 500)
	for i := range bodies {
		bodies[i] = fmt.Sprintf("%-16384d", i)
	}
	return bodies
}

// expectUnbrokenStart checks that a subscriber missed nothing before it was closed.
func expectUnbrokenStart(t *testing.T, sub *rig.Subscription, bodies []string) {
	t.Helper()
	if got := rig.Labels(sub.Unread()); len(got) == 0 || !slices.Equal(got, bodies[:len(got)]) {
		t.Errorf("the subscriber got %.4q", got)
	}
}

func TestAStalledSubscriberIsClosedAfterTenSeconds(t *testing.T) {
	for name, headers := range map[string][]string{
		"does not read":        nil,
		"does not acknowledge": {individual, "prefetch-count:2"},
		"shared":               {"subscription-name:s", "shared:true"},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Bubble(t, smallMemory, func(t *testing.T, g *rig.InMemory) {
				stalled, healthy, bodies, start := g.Subscribe(topic, headers...), g.Subscribe(topic), flood(), time.Now()
				publisher := g.Connect()
				var publishing sync.WaitGroup
				defer publishing.Wait()
				publishing.Go(func() { publisher.SendAll(topic, bodies...) })
				healthy.Expect(bodies...)
				expectElapsed(t, start, 10*time.Second)
				stalled.ExpectError("slow")
				expectUnbrokenStart(t, stalled, bodies)
			})
		})
	}
}

func TestASlowSubscriberSlowsThePublisherAndMissesNothing(t *testing.T) {
	rig.Bubble(t, smallMemory, func(t *testing.T, g *rig.InMemory) {
		g.Patience = time.Hour
		slow, bodies := g.Subscribe(topic, individual, "prefetch-count:1"), flood()
		// Its beats wait behind its sends, which must not count as silence.
		publisher, published := g.Connect("heart-beat:1000,0"), make(chan time.Time, 1)
		go func() {
			defer close(published)
			publisher.SendAll(topic, bodies...)
			published <- time.Now()
		}()
		for i, body := range bodies {
			m := slow.Take(body)
			if i < 5 {
				advance(9 * time.Second)
			}
			m.Ack()
		}
		if at := <-published; !at.Equal(time.Now()) {
			t.Errorf("the publisher was done at %v, before the subscriber had caught up", at)
		}
	})
}

func TestAnIdleSubscriberWithRoomIsLeftAlone(t *testing.T) {
	rig.Bubble(t, smallMemory, func(t *testing.T, g *rig.InMemory) {
		sub := g.Subscribe(topic, individual, "prefetch-count:1")
		sub.SendAll(topic, "a", "b")
		advance(time.Hour)
		sub.Take("a").Ack()
		sub.Take("b")
	})
}

func TestAPublisherThatNeverAcknowledgesItsOwnTopicIsToldSo(t *testing.T) {
	rig.Bubble(t, smallMemory, func(t *testing.T, g *rig.InMemory) {
		sub, bodies := g.Subscribe(topic, individual, "prefetch-count:1"), flood()
		for _, body := range bodies {
			sub.Post(topic, body)
		}
		sub.ExpectError("slow")
		expectUnbrokenStart(t, sub, bodies)
	})
}

func TestAStalledQueueConsumerLeavesTheRestToOthers(t *testing.T) {
	rig.Bubble(t, smallMemory, func(t *testing.T, g *rig.InMemory) {
		stalled, bodies := g.Subscribe(queue), flood()
		g.Connect().SendAll(queue, bodies...)
		advance(time.Hour)
		taken := rig.Labels(g.Subscribe(queue).Arrived())
		if len(taken) < len(bodies)/2 {
			t.Errorf("the other consumer got only %d messages", len(taken))
		}
		if !slices.Equal(append(rig.Labels(stalled.Arrived()), taken...), bodies) {
			t.Error("together they did not get each message once")
		}
	})
}
