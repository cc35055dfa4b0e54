package dialect

import (
	"math"
	"slices"
	"strings"

	"jmsgate/semantics"
)

// readyConsumerMillis stands for RabbitMQ's time to live of 0: long enough for a consumer that is ready.
const readyConsumerMillis = 250

// ReadTiming gives a draft the times, the repeats and the duplicate id that headers ask for.
// Of two expiries the earlier counts, and an absolute delay beats a relative one.
func (d *Dialect) ReadTiming(draft *semantics.Draft, hs *Headers, now int64) error {
	if !slices.ContainsFunc(hs[ExpiresAt:DedupeID+1], Header.Present) && !hs[Timestamp].Present() {
		return nil
	}
	var numbers [RepeatTimes + 1]int64
	for _, r := range [...]Role{Timestamp, ExpiresAt, ExpiresAfter, DeliverAt, DeliverAfter, RepeatPeriod, RepeatTimes} {
		if !hs[r].Present() {
			continue
		}
		want := "a whole number of milliseconds"
		if r == RepeatTimes {
			want = "a whole number"
		}
		n, err := hs[r].Number(0, want)
		if err != nil {
			return err
		}
		if n < 0 && (r == ExpiresAt || r == ExpiresAfter || r == RepeatPeriod) {
			return hs[r].Bad(want + ", and not negative")
		}
		numbers[r] = min(n, math.MaxInt64-now)
	}
	if at := numbers[Timestamp]; at != 0 {
		draft.Timestamp = d.timestampMillis(at)
	}
	expireBy(draft, numbers[ExpiresAt])
	if after := numbers[ExpiresAfter]; after > 0 {
		expireBy(draft, now+after)
	} else if hs[ExpiresAfter].Present() {
		expireBy(draft, now+readyConsumerMillis)
	}
	if id := hs[DedupeID]; id.Present() && (!id.PassedOn || !hs[Resent].Present()) {
		draft.DedupeID = id.Value
	}

	scheduled := false
	repeat := semantics.Repeat{Times: numbers[RepeatTimes], Period: numbers[RepeatPeriod], Cron: strings.TrimSpace(hs[RepeatCron].Text())}
	switch delay := numbers[DeliverAfter]; {
	case repeat.Cron != "":
		repeat.Delay = delay
		first, err := repeat.NextRound(now)
		if err != nil {
			return err
		}
		draft.DeliveryTime, scheduled = first, true
	case numbers[DeliverAt] > 0:
		draft.DeliveryTime, scheduled = numbers[DeliverAt], hs[DeliverAt].scheduled
	case delay > 0:
		draft.DeliveryTime, scheduled = semantics.DeliveryTimeAfter(now, delay), hs[DeliverAfter].scheduled
	case repeat.Period > 0: // Classic then waits one period for the first copy too
		draft.DeliveryTime, scheduled = semantics.DeliveryTimeAfter(now, repeat.Period), true
	}
	draft.Repeat, draft.AudienceWhenDue = repeat, scheduled || repeat.Times != 0
	if scheduled && draft.Expiration > now && draft.DeliveryTime > now && !d.DelayUsesUpTTL {
		draft.Expiration += min(draft.DeliveryTime-now, math.MaxInt64-draft.Expiration)
	}
	return nil
}

func expireBy(draft *semantics.Draft, at int64) {
	if at != 0 && (draft.Expiration == 0 || at < draft.Expiration) {
		draft.Expiration = at
	}
}

func (d *Dialect) timestampMillis(timestamp int64) int64 {
	return max(min(timestamp, math.MaxInt64/d.MillisPerTimestamp), math.MinInt64/d.MillisPerTimestamp) * d.MillisPerTimestamp
}

// ReadTimingProperties is ReadTiming for a protocol in which ActiveMQ's headers are
// typed properties of the draft. They stay there.
func (d *Dialect) ReadTimingProperties(draft *semantics.Draft, now int64) error {
	var hs *Headers
	for i := range draft.Properties {
		p := &draft.Properties[i]
		if spelling := OnSend.Of(p.Name); spelling == nil || !spelling.asProperty {
			continue
		}
		if hs == nil {
			hs = new(Headers)
		}
		if _, err := hs.Add(&Pair{p.Name, p.Value.AppendText(nil)}, OnSend); err != nil {
			return err
		}
	}
	if hs == nil {
		return nil
	}
	return d.ReadTiming(draft, hs, now)
}
