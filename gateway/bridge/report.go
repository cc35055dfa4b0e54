package bridge

import (
	"errors"
	"regexp"
	"time"

	"jmsgate/semantics"
)

// reminder is how soon the same trouble is logged again.
const reminder = time.Minute

// troubles is what the log has been told.
type troubles struct {
	trouble     string
	troubledAt  time.Time
	interrupted bool
}

// digits are left out of a trouble, since ports and a broker's ids differ from one try to the next.
var digits = regexp.MustCompile(`\d+`)

func (b *bridge) reportTrouble(err error) {
	state := Interrupted
	if errors.Is(err, semantics.ErrFull) {
		state = Waiting
	}
	b.gauge.enter(state, err)
	trouble := digits.ReplaceAllString(err.Error(), "")
	if trouble == b.trouble && time.Since(b.troubledAt) < reminder {
		return
	}
	if b.trouble, b.troubledAt = trouble, time.Now(); state == Waiting {
		b.log.Warn("a bridge waits for room", "to", b.To.String(), "cause", err)
		return
	}
	b.interrupted = true
	b.log.Error("a bridge is interrupted; trying again", "from", b.From.String(), "to", b.To.String(), "cause", err)
}

// reportProgress follows the target's confirmation.
func (b *bridge) reportProgress(t tally) {
	b.gauge.count(t)
	b.gauge.enter(Running, nil)
	if b.unproven = false; b.interrupted {
		b.interrupted = false
		b.log.Info("a bridge has resumed")
	}
}
