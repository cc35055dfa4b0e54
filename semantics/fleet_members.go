package semantics

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	memberPrefix  = "member."
	memberVersion = 1

	// reviewPause is how often a gateway looks in the backends for what it may not have been told.
	reviewPause = 30 * time.Second
	// forgottenAfter is how long a member may be out of reach before its record is deleted.
	forgottenAfter = 10 * time.Minute
)

// fleet is a broker's part in a fleet. A nil fleet is none.
type fleet struct {
	Links
	broker *Broker
	// run tells this process from earlier ones at its address.
	run     string
	running context.Context
	// ready is closed once the broker has recovered.
	ready chan struct{}

	stakes    stakes
	guests    guests
	hosting   errands
	proxies   proxies
	keepers   idKeepers
	vacancies vacancies
	// backlogs has, by store, those that this gateway has taken room in.
	backlogs sync.Map
	// founded is the stamp at which the fleet last began with no member running.
	founded atomic.Int64

	found signal
	// missing has the time since which each recorded member has been out of reach.
	missing map[string]time.Time
}

type memberRecord struct {
	Version int `json:"version"`
}

func newFleet(b *Broker, links Links) (*fleet, error) {
	if links == nil {
		return nil, nil
	}
	for _, on := range b.backends {
		if !on.traits.Shared {
			return nil, errorOf(ErrInvalid, "backend %s serves one gateway alone, and cannot be part of a fleet", on.name)
		}
	}
	running, stop := context.WithCancel(context.Background())
	go func() {
		<-b.stop
		stop()
	}()
	f := &fleet{Links: links, broker: b, run: randomName(), running: running, ready: make(chan struct{}), found: newSignal()}
	f.stakes.byKey, f.guests.byProxy = map[string][]*stake{}, map[string]*guest{}
	f.proxies.byStore, f.keepers.here = map[Destination]map[*proxy]struct{}{}, map[string]*idKeeper{}
	return f, nil
}

// join writes before it reads, so that of two gateways that start together at least one finds the other.
func (f *fleet) join() error {
	if f == nil {
		return nil
	}
	f.founded.Store(f.broker.stamps.next())
	f.Serve(f)
	if err := f.register(); err != nil {
		return err
	}
	err := f.meet()
	for _, founded := range askEach[int64](f.running, f, f.InReach(), whenFounded{}) {
		if founded != 0 {
			f.founded.Store(min(f.founded.Load(), founded))
		}
	}
	return err
}

type whenFounded struct{}

func (whenFounded) answer(_ context.Context, f *fleet) (any, error) { return f.founded.Load(), nil }

func (f *fleet) roll() *backend { return f.broker.backends[f.broker.defaultBackend] }

func (f *fleet) register() error {
	value, err := json.Marshal(memberRecord{memberVersion})
	if err != nil {
		return err
	}
	return f.roll().applyNow(&Batch{Records: []Record{{memberPrefix + f.Self(), value}}, Sync: true})
}

func (f *fleet) strikeOff(member string) {
	f.roll().Apply(&Batch{Records: []Record{{Key: memberPrefix + member}}}, func(error) {}) // the others try again
}

func (f *fleet) meet() error {
	// One that calls later may have written its record after this reading.
	known := f.Known()
	records, err := f.roll().State(memberPrefix)
	if err != nil {
		return errorOf(ErrUnavailable, "cannot read the fleet's members on backend %s: %w", f.roll().name, err)
	}
	var others []string
	for key := range records {
		if member := strings.TrimPrefix(key, memberPrefix); member != f.Self() {
			others = append(others, member)
		}
	}
	f.Meet(others)
	f.noteMissing(others)
	for _, member := range known {
		if records[memberPrefix+member] == nil {
			f.Forget(member)
		}
	}
	if records[memberPrefix+f.Self()] == nil {
		return f.register()
	}
	return nil
}

func (f *fleet) noteMissing(recorded []string) {
	inReach, before := f.InReach(), f.missing
	f.missing = map[string]time.Time{}
	for _, member := range recorded {
		since, was := before[member]
		if slices.Contains(inReach, member) {
			continue
		}
		if !was {
			since = time.Now()
		}
		if f.missing[member] = since; time.Since(since) > forgottenAfter {
			f.strikeOff(member)
		}
	}
}

// begin follows the broker's recovery.
func (f *fleet) begin() {
	if f == nil {
		return
	}
	defer close(f.ready)
	f.broker.errands.run(f.review)
	for _, on := range f.broker.backends {
		on.answeredAt.Store(nowMillis())
		f.broker.errands.run(func() { f.keepProbing(on) })
		f.broker.errands.run(func() { f.watchReach(on) })
		if on.journal != nil {
			f.broker.errands.run(on.journal.watchOrphans)
		}
	}
}

// Changed implements Member.
func (f *fleet) Changed(member string, inReach bool) {
	f.vacancies.announce()
	if inReach {
		f.found.send()
		return
	}
	f.broker.errands.run(func() {
		select {
		case <-f.ready:
		case <-f.broker.stop:
			return
		}
		f.settleGrantsOf(member)
		for _, on := range f.broker.backends {
			if on.journal != nil {
				on.journal.orphaned.send()
			}
		}
	})
}

func (f *fleet) review() {
	b := f.broker
	for {
		select {
		case <-b.stop:
			return
		case <-f.found:
		case <-time.After(reviewPause):
		}
		f.endSuperseded()
		err := errors.Join(f.meet(), b.onEachBackend(b.relistQueues), b.onEachBackend(b.subscriptions.refreshAll))
		if err != nil && !isClosed(b.stop) {
			b.log.Warn("cannot catch up with the fleet; trying again", "cause", err)
		}
	}
}

// leave gives the proxies of closed sessions a moment to have their last acknowledgements confirmed.
func (f *fleet) leave() {
	if f == nil || !isClosed(f.ready) {
		return
	}
	left := make(chan struct{})
	go func() {
		f.proxies.running.Wait()
		close(left)
	}()
	pause(left, Silence)
	f.strikeOff(f.Self())
}

// vacancies wakes all who stand by for a job.
type vacancies struct {
	mu      sync.Mutex
	changed chan struct{}
}

func (v *vacancies) next() <-chan struct{} {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.changed == nil {
		v.changed = make(chan struct{})
	}
	return v.changed
}

func (v *vacancies) announce() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.changed != nil {
		close(v.changed)
		v.changed = nil
	}
}
