package semantics

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	// lookWait is how long a list waits for the backends; crowdedLookWait takes its
	// place when there are more than crowd rows, and namedLookWait for a single name.
	lookWait        = 700 * time.Millisecond
	crowdedLookWait = 300 * time.Millisecond
	namedLookWait   = 3 * time.Second
	crowd           = 1000
	// watchInterval is how often alerts are checked. With none, a reload is noticed within idleWatchInterval.
	watchInterval     = 2 * time.Second
	idleWatchInterval = 30 * time.Second
)

// lookout keeps the views current, at a bounded cost.
type lookout struct {
	copying  singleflight.Group
	durables atomic.Pointer[[]subscription]
	// used says that someone has looked, and so will want the rest to be measured too.
	used atomic.Bool
	wake signal
}

// recentDurables falls back on the last copy, since the registry is locked while a backend is out of reach.
func (b *Broker) recentDurables(ctx context.Context) []subscription {
	l := &b.lookout
	select {
	case <-l.copying.DoChan("", func() (any, error) {
		l.durables.Store(new(b.subscriptions.durables()))
		return nil, nil //nolint:nilnil // the result is the stored copy
	}):
	case <-ctx.Done():
	case <-time.After(crowdedLookWait):
	}
	if last := l.durables.Load(); last != nil {
		return *last
	}
	return nil
}

// look brings what is known of some holders up to date, as far as time allows.
func (b *Broker) look(ctx context.Context, wanted func(Destination) bool, named bool) []*holder {
	start, wait, spare := time.Now(), lookWait, 0.0
	durables := b.recentDurables(ctx)
	holders := b.holders(durables, wanted)
	if named {
		wait, spare = namedLookWait, -1
	} else if len(holders) > crowd {
		wait = crowdedLookWait
	}
	if !b.lookout.used.Swap(true) {
		b.lookout.wake.send()
	}
	ctx, cancel := context.WithDeadline(ctx, start.Add(wait))
	defer cancel()
	var waits []func()
	relisted := false
	for _, on := range b.backends {
		waits = append(waits, b.aside(ctx, on, "census", func() error { return b.untilStopped(on.scheduler.takeCensus) }))
		if on.traits.Shared && (on.watch.survey.relistAt.Load() <= nowMillis() || named && len(holders) == 0) {
			relisted = true
			waits = append(waits, b.aside(ctx, on, "relist", func() error { return b.relist(on) }))
		}
	}
	b.measure(ctx, holders, spare)
	for _, wait := range waits {
		wait()
	}
	if !relisted && !slices.ContainsFunc(holders, (*holder).isUnopened) {
		return holders
	}
	b.measure(ctx, slices.DeleteFunc(b.holders(durables, wanted), func(h *holder) bool { return !h.isUnopened() }), spare)
	return b.holders(durables, wanted)
}

// untilStopped gives do a context that ends when the broker closes.
func (b *Broker) untilStopped(do func(context.Context) error) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		select {
		case <-b.stop:
			cancel()
		case <-ctx.Done():
		}
	}()
	return do(ctx)
}

// keepWatch logs alerts while no one looks, and measures what looks have had no time for.
func (b *Broker) keepWatch() {
	for interval := watchInterval; ; {
		select {
		case <-b.stop:
			return
		case <-b.lookout.wake:
			interval = watchInterval
			continue
		case <-time.After(interval):
		}
		if interval = idleWatchInterval; b.watchOnce() {
			interval = watchInterval
		}
	}
}

// watchOnce reports whether there is anything to watch.
func (b *Broker) watchOnce() bool {
	rules := b.settings.Load().rules
	alerts := slices.ContainsFunc(rules, func(r Rule) bool { return r.Policy.AlertBacklog > 0 })
	used := b.lookout.used.Swap(false)
	if !alerts && !used {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), lookWait)
	defer cancel()
	var watched, shared []*holder
	for _, h := range b.holders(b.recentDurables(ctx), func(Destination) bool { return true }) {
		alerting := alerts && rules.PolicyFor(h.name).AlertBacklog > 0
		if alerting && h.stored != nil {
			watched = append(watched, h)
		}
		unknown := used && (h.stored == nil || h.stored.measured().at == 0)
		if h.backend.traits.Shared && (alerting || unknown) {
			shared = append(shared, h)
		}
		if unknown && h.backend.traits.Shared {
			b.lookout.used.Store(true)
		}
	}
	const leftForLooks = 0.5
	b.measure(ctx, shared, leftForLooks)
	for _, h := range watched {
		h.stored.readGauge(&DestinationView{}, 0)
	}
	return true
}
