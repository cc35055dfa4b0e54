package semantics

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"
)

const (
	// claimPause follows the end of a claim, and a refusal outside a fleet.
	claimPause = 3 * time.Second
	// headStart lets the member that a job prefers take it first.
	headStart = 500 * time.Millisecond
)

var errSteppedDown = errors.New("another gateway has asked for it")

func jobName(name string) Destination {
	return Destination{Private, "job." + subscriptionKey{name: name, durable: true}.label()}
}

// Lead calls run whenever this gateway has the job of that name, which one member of a fleet
// has at a time. It ends run's context when the job moves, and returns once ctx has ended.
func (b *Broker) Lead(ctx context.Context, name string, run func(context.Context)) {
	if b.fleet == nil {
		run(ctx)
		return
	}
	for {
		lock, err := b.fleet.roll().declare(jobName(name))
		if err == nil {
			b.lead(ctx, lock, newSignal(), true, func(term context.Context, _ *reading) { run(term) })
			return
		}
		if b.log.Error("cannot stand for a job; trying again", "job", name, "cause", err); !pause(ctx.Done(), claimPause) {
			return
		}
	}
}

// lead calls serve for each term in which this gateway has the claim on a private store. A newcomer
// takes the job from another member if it is the one that the job prefers, which spreads the jobs.
func (b *Broker) lead(ctx context.Context, lock *target, wake signal, newcomer bool, serve func(context.Context, *reading)) {
	for ; ctx.Err() == nil; newcomer = false {
		stake, err := b.fleet.awaitTurn(ctx, lock, newcomer)
		if err != nil {
			return
		}
		wait := claimPause
		switch r, err := startReading(lock, wake); {
		case err == nil:
			b.serveTerm(ctx, stake, lock, r, serve)
		case errors.Is(err, ErrGone) && stake != nil: // another member has deleted it, and is about to say so
		case !errors.Is(err, ErrClaimed):
			b.log.Error("cannot claim a store; trying again", "backend", lock.backend.name, "store", lock.name.Name, "cause", err)
		case stake != nil:
			stake.refused()
			wait = ownerPause
		}
		stake.release()
		pause(ctx.Done(), wait)
	}
}

func (b *Broker) serveTerm(ctx context.Context, stake *stake, lock *target, r *reading, serve func(context.Context, *reading)) {
	term, end := context.WithCancelCause(ctx)
	stake.claimed("", end)
	go func() {
		select {
		case <-r.lost:
			b.log.Warn("lost a claim; trying to get it back", "backend", lock.backend.name, "store", lock.name.Name)
			end(nil)
			stake.release()
			b.fleet.tell(vacated{})
		case <-term.Done():
		}
	}()
	serve(term, r)
	end(nil)
	r.source.Close()
}

// awaitTurn stands by until no other member has a job, or ctx ends.
func (f *fleet) awaitTurn(ctx context.Context, lock *target, newcomer bool) (*stake, error) {
	if f == nil {
		return nil, nil
	}
	for key := stakeKey(lock); ctx.Err() == nil; newcomer = false {
		vacancy := f.vacancies.next()
		stake, err := f.reserve(lock)
		if err == nil {
			return stake, nil
		}
		if owner := ownerIn(err); owner != "" && newcomer && f.prefersSelf(key) {
			_, _ = ask[bool](ctx, f, owner, stepDown{key}) // if it does not, the job stays there
			continue
		}
		select {
		case <-ctx.Done():
		case <-vacancy:
		case <-time.After(reviewPause):
		}
		if !f.prefersSelf(key) {
			pause(ctx.Done(), headStart)
		}
	}
	return nil, ctx.Err()
}

func (f *fleet) prefersSelf(key string) bool {
	own := markOf(f.Self() + key)
	return !slices.ContainsFunc(f.InReach(), func(member string) bool { return bytes.Compare(markOf(member+key), own) > 0 })
}

// stepDown is answered once the member has ended its term at a job.
type stepDown struct{ Key string }

func (s stepDown) answer(ctx context.Context, f *fleet) (any, error) {
	if own := f.stakes.claimOn(s.Key); own != nil {
		own.withdraw(errSteppedDown)
		select {
		case <-own.vacant:
		case <-ctx.Done():
		}
	}
	return true, nil
}

// vacated says that the member has given up some jobs.
type vacated struct{}

func (vacated) answer(_ context.Context, f *fleet) (any, error) {
	f.vacancies.announce()
	return true, nil
}
