package semantics

import (
	"context"
	"errors"
	"sync"
)

// Questions has a value of each type of Question.
var Questions = []Question{
	whoHas{}, depthOf{}, unstoredIn{}, whenFounded{}, rejoin{}, stepDown{}, vacated{}, canClaim{}, holdsClientIDs{}, queueMade{}, forgetQueue{},
	subscriptionChanged{}, deleteSubscription{}, grantIDs{}, settleIDs{}, postTemporary{},
}

// Answer implements Member.
func (f *fleet) Answer(ctx context.Context, question Question) Reply {
	value, err := question.answer(ctx, f)
	return Reply{value, faultOf(err)}
}

// ask gives errMoved if the link fails.
func ask[T any](ctx context.Context, f *fleet, member string, question Question) (value T, err error) {
	reply, err := f.Ask(ctx, member, question)
	if err != nil {
		return value, errorOf(errMoved, "cannot reach the gateway at %s: %s", member, err.Error())
	}
	value, _ = reply.Value.(T)
	return value, reply.Fault.err()
}

// askEach gives the zero value for a member that has no answer.
func askEach[T any](ctx context.Context, f *fleet, members []string, question Question) []T {
	values := make([]T, len(members))
	var asking sync.WaitGroup
	for i, member := range members {
		asking.Go(func() { values[i], _ = ask[T](ctx, f, member, question) })
	}
	asking.Wait()
	return values
}

// tell informs the members in reach, and does not wait. The others catch up when they are back.
func (f *fleet) tell(news Question) (told <-chan struct{}) {
	done := make(chan struct{})
	if f == nil || !f.broker.errands.run(func() {
		defer close(done)
		askEach[bool](f.running, f, f.InReach(), news)
	}) {
		close(done)
	}
	return done
}

// faultKinds are numbered from 1. Each comes before those that it wraps.
var faultKinds = []error{errMoved, errIDsBusy, ErrEnded, ErrFull, ErrDenied, ErrInvalid, ErrNotFound, ErrInUse, ErrLimit, ErrUnavailable}

func faultOf(err error) Fault {
	if err == nil {
		return Fault{}
	}
	kind := 0
	for kind < len(faultKinds)-1 && !errors.Is(err, faultKinds[kind]) && !isMoved(err) {
		kind++
	}
	return Fault{uint32(kind) + 1, err.Error()}
}

func (f Fault) err() error {
	if f.Kind == 0 {
		return nil
	}
	return errorOf(faultKinds[min(int(f.Kind), len(faultKinds))-1], "%s", f.Text)
}
