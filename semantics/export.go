package semantics

import (
	"context"
	"math"
	"slices"
)

// Definitions returns those of the durable subscriptions whose topics a pattern covers, and the
// bindings of the queues that it covers. The zero pattern covers all.
func (b *Broker) Definitions(_ context.Context, pattern Destination) (items []Exported, err error) {
	wanted := within(pattern)
	for _, on := range b.backends {
		records, err := readSubscriptions(on, subscriptionPrefix)
		if err != nil {
			return nil, err
		}
		for _, r := range records {
			topic := Destination{Topic, r.Topic}
			ref := Ref{widened(topic), r.ClientID, r.Name}
			if r.Bound {
				ref = Ref{Destination: Destination{Queue, r.Name}}
			}
			if wanted(ref.Destination) && !r.Transient {
				items = append(items, Exported{Ref: ref, Definition: &Definition{
					Topic: topic, Selector: r.Selector, Shared: r.Shared, NoLocal: r.NoLocal, Owner: r.Owner, Since: r.Since,
				}})
			}
		}
	}
	slices.SortFunc(items, func(a, b Exported) int { return compareRefs(&a.Ref, &b.Ref) })
	return items, nil
}

// ExportMessages passes on, in order, the messages of a queue or a durable subscription,
// those in flight too. They stay where they are.
func (b *Broker) ExportMessages(ctx context.Context, ref Ref, emit func(Exported) error) error {
	return b.walk(ref, Selection{}, func(w *walk) error {
		ref.Destination = w.queue.name
		for !w.finished {
			views, err := w.look(ctx, math.MaxInt, false)
			for i := 0; i < len(views) && err == nil; i++ {
				err = emit(Exported{Ref: ref, Message: views[i].Message, Attempts: views[i].Attempts})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// ExportDelayed passes on the messages that are not yet due, but for those to temporary
// destinations. Called before ExportMessages it misses none; one that falls due between may be in both.
func (b *Broker) ExportDelayed(ctx context.Context, scope DelayedScope, emit func(Exported) error) error {
	var loaded []*Message
	w := delayedWalk{DelayedScope: scope}
	w.meet = func(_ *scheduler, picked []parked) error {
		for _, p := range picked {
			if p.message.destination().Kind.IsTemporary() {
				continue
			}
			m, err := whole(p.message.detached(), p.source, p.handle)
			if err != nil {
				return err
			}
			m.schedule().setLeavesAt(0) // which means something only on this rung
			loaded = append(loaded, m)
		}
		return nil
	}
	w.rest = func() (err error) {
		for i := 0; i < len(loaded) && err == nil; i++ {
			err = emit(Exported{Ref: Ref{Destination: loaded[i].destination()}, Message: loaded[i], Delayed: true})
		}
		loaded = emptied(loaded)
		return err
	}
	return w.run(ctx, b)
}
