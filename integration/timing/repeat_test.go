package timing

import (
	"slices"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
	"jmsgate/semantics"
)

const (
	everyMinute  = "AMQ_SCHEDULED_PERIOD:60000"
	eachQuarter  = "AMQ_SCHEDULED_CRON:*/15 * * * *"
	sentAtMinute = 5
)

func TestWhenTheCopiesOfARepeatedSendCome(t *testing.T) {
	for name, c := range map[string]struct {
		headers []string
		// minutes are all those of the first hour at which a copy comes.
		minutes []int
	}{
		"period":       {[]string{everyMinute, "AMQ_SCHEDULED_REPEAT:2", "AMQ_SCHEDULED_DELAY:120000"}, []int{7, 8, 9}},
		"no repeat":    {[]string{everyMinute, "AMQ_SCHEDULED_DELAY:120000"}, []int{7}},
		"no period":    {[]string{"AMQ_SCHEDULED_REPEAT:2", "AMQ_SCHEDULED_DELAY:120000"}, []int{7, 7, 7}},
		"for ever":     {[]string{"AMQ_SCHEDULED_PERIOD:1200000", "AMQ_SCHEDULED_REPEAT:-1", "AMQ_SCHEDULED_DELAY:60000"}, []int{6, 26, 46}},
		"cron":         {[]string{eachQuarter}, []int{15, 30, 45}},
		"cron, repeat": {[]string{eachQuarter, everyMinute, "AMQ_SCHEDULED_REPEAT:1"}, []int{15, 16, 30, 31, 45, 46}},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
				g.Patience = time.Hour
				hour, ids := time.Now(), map[string]bool{}
				advance(sentAtMinute * time.Minute)
				sub := g.Subscribe(queue)
				sub.Send(queue, "a", append(c.headers, "k:v")...)
				for _, minute := range c.minutes {
					m := sub.Take("a").Has("k:v").Lacks("AMQ_SCHEDULED_PERIOD", "AMQ_SCHEDULED_REPEAT", "AMQ_SCHEDULED_CRON")
					expectElapsed(t, hour, time.Duration(minute)*time.Minute)
					ids[m.Headers["message-id"]] = true
				}
				advance(time.Until(hour.Add(59 * time.Minute)))
				if expectNow(t, sub); len(ids) != len(c.minutes) {
					t.Errorf("the copies have the ids %v", ids)
				}
			})
		})
	}
}

func TestRepeatsKeepTheirTimesAndTheirNumberAcrossRestarts(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		g.Patience = time.Hour
		hour := time.Now()
		g.Connect().Send(queue, "period", "AMQ_SCHEDULED_DELAY:600000", "AMQ_SCHEDULED_PERIOD:600000", "AMQ_SCHEDULED_REPEAT:4")
		g.Connect().Send("/queue/cron", "cron", eachQuarter)
		advance(16 * time.Minute)
		g.Restart()
		sub := g.Subscribe(queue)
		sub.Expect("period", "period")
		expectElapsed(t, hour, 20*time.Minute)

		g.Stop()
		advance(30 * day)
		g.Start()
		advance(time.Minute)
		// A cron line does not make up for each time that it missed.
		if got := g.Subscribe("/queue/cron").Arrived(); len(got) != 2 {
			t.Errorf("cron gave %d copies, want one from before the stop and one for the stop", len(got))
		}
		g.Subscribe("/queue/cron").Take("cron")
		expectElapsed(t, hour, 30*day+30*time.Minute)
		advance(time.Hour)
		expectNow(t, g.Subscribe(queue), slices.Repeat([]string{"period"}, 3)...)
	})
}

func TestEachRepeatGoesToTheSubscribersOfItsTime(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		early := g.Subscribe(topic)
		aborted, committed := early.Begin(), early.Begin()
		for body, tx := range map[string]string{"aborted": aborted, "a": committed} {
			early.Send(topic, body, tx, "AMQ_SCHEDULED_DELAY:60000", everyMinute, "AMQ_SCHEDULED_REPEAT:2")
		}
		early.Do("ABORT", aborted)
		early.Do("COMMIT", committed)
		advance(90 * time.Second)
		late := g.Subscribe(topic, durable...)
		advance(time.Hour)
		expectNow(t, early, "a", "a", "a")
		expectNow(t, late, "a", "a")
	})
}

func TestAScheduledMessagesLifeBeginsAtEachDelivery(t *testing.T) {
	rig.Bubble(t, rig.Dialects, func(t *testing.T, g *rig.InMemory) {
		sub := g.Subscribe(queue)
		g.ConnectTo(rig.Artemis).Send(queue, "expires unseen", "AMQ_SCHEDULED_DELAY:60000", "expiration:10000")
		for _, to := range []string{queue, "/queue/unread"} {
			sub.Send(to, "a", "AMQ_SCHEDULED_DELAY:60000", everyMinute, "AMQ_SCHEDULED_REPEAT:2", "expiration:10000")
		}
		advance(185 * time.Second)
		expectNow(t, sub, "a", "a", "a")
		expectNow(t, g.Subscribe("/queue/unread"), "a")
	})
}

func TestARepeatEndsWithItsTemporaryQueue(t *testing.T) {
	rig.Bubble(t, "", func(t *testing.T, g *rig.InMemory) {
		sub := g.Subscribe("/temp-queue/ticks")
		sub.Send("/temp-queue/ticks", "tick", eachQuarter)
		advance(31 * time.Minute)
		expectNow(t, sub, "tick", "tick")
		sub.Disconnect()
		advance(time.Hour)
		g.Faults.Inject(func(batch *semantics.Batch) rig.Fault {
			if len(batch.Sends) > 0 {
				t.Error("the schedule goes on")
			}
			return rig.NoFault
		})
		advance(time.Hour)
	})
}
