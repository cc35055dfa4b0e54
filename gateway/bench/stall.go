package bench

import (
	"fmt"
	"time"
)

const stallChecks = 4

// tally is the progress of a whole run.
type tally struct {
	sent, unconfirmed int64
	lanes             int64 // moves whenever any audience does
}

func (r *run) tally() tally {
	var t tally
	for _, p := range r.producers {
		t.sent += p.sent.Load()
		t.unconfirmed += p.unconfirmed()
		for i := range p.ledger.lanes {
			t.lanes += p.ledger.lanes[i].Load()
		}
	}
	return t
}

// watchForStall fails the run when it has not moved for the timeout. The pauses
// of a slow fixed rate are allowed for.
func (r *run) watchForStall() (stop func()) {
	done := make(chan struct{})
	ticker := time.NewTicker(max((r.Timeout+time.Duration(r.sendInterval()))/stallChecks, time.Millisecond))
	go func() {
		defer ticker.Stop()
		for last, idle := r.tally(), 0; idle < stallChecks; idle++ {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			if now := r.tally(); now != last {
				last, idle = now, -1
			}
		}
		r.fail(fmt.Errorf("%w for %v: %w", ErrStalled, r.Timeout, r.explainStall()))
	}()
	return func() { close(done) }
}

func (r *run) explainStall() error {
	t := r.tally()
	if t.unconfirmed > 0 {
		return fmt.Errorf("%d of %d messages have no receipt", t.unconfirmed*int64(r.perReceipt()), t.sent)
	}
	for _, p := range r.producers {
		if missing, sent := p.ledger.delivered(), p.sent.Load(); missing < sent {
			return fmt.Errorf("%w: %v never came, of the %d that it sent",
				ErrLost, stamp{producer: p.index, sequence: missing}, sent)
		}
	}
	return fmt.Errorf("all %d messages came, but DISCONNECT has no receipt", t.sent)
}
