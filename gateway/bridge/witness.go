package bridge

import (
	"context"
	"errors"
	"slices"
	"time"
)

// A refusal in unknown words may be about the message, or be true of the whole backlog, as in an
// outage. Time cannot tell which. So now and then the next messages are offered out of turn, as
// witnesses: a target that takes one, and goes on refusing the first, has judged that message.
const (
	// doubtfulProof refusals take some seconds. So many come before the first witness, and again after it.
	doubtfulProof = 10
	// mostWitnesses is the longest run of bad messages that is not taken for an outage.
	mostWitnesses = 32
	// promptRefusal is the longest that a verdict on a message takes. A slower one has waited for something.
	promptRefusal = time.Second
	// witnessWait is what the source gets to bring more.
	witnessWait = 100 * time.Millisecond
)

// witnessesAfter is how many are called after so many refusals. One that finds an outage just ended
// overtakes a sound message, so each round, of twice as many, comes after twice as long.
func witnessesAfter(refusals int) int {
	count := refusals / doubtfulProof
	if refusals%doubtfulProof != 0 || count&(count-1) != 0 && count%mostWitnesses != 0 {
		return 0
	}
	return min(count, mostWitnesses)
}

// callWitnesses follows a doubtful refusal of the first pending message, and reports whether another
// has crossed. They go in order, so none passes a message that the target would take.
func (b *bridge) callWitnesses(ctx, lasting context.Context) (moved bool) {
	refused, wanted := []int{0}, witnessesAfter(b.pending[0].refusals)
	for at := 1; len(refused) <= wanted && b.connect(ctx) == nil && b.hasPending(ctx, at); at++ {
		if !b.packer.sharesTarget(b.pending[0].message, b.pending[at].message) {
			continue
		}
		finished, t, err := b.move(lasting, b.pending[at:at+1])
		if finished == 0 {
			if refusal, _ := errors.AsType[refusedError](err); !refusal.doubtful {
				return false
			}
			refused = append(refused, at)
			continue
		}
		b.pending, at = slices.Delete(b.pending, at, at+1), at-1
		if t.moved > 0 {
			for _, i := range refused {
				b.pending[i].refusals, b.pending[i].overtaken = 0, true
			}
			return true
		}
	}
	if wanted > 0 && len(refused) == 1 && len(b.pending) > 0 {
		b.pending[0].refusals-- // it holds nothing up, and the round is still due
	}
	return false
}

// hasPending reports whether there is a message at that index, or the source has one to put there.
func (b *bridge) hasPending(ctx context.Context, index int) bool {
	if index == len(b.pending) && index < batchMessages {
		ctx, cancel := context.WithTimeout(ctx, witnessWait)
		defer cancel()
		more, err := b.source.take(ctx, nil)
		if b.pending = append(b.pending, more...); err != nil && !errors.Is(err, context.Cause(ctx)) {
			b.drop(b.source)
		}
	}
	return index < len(b.pending)
}
