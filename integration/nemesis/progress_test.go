//go:build integration

package nemesis

import (
	"fmt"
	"sync"
	"time"

	"jmsgate/integration/nemesis/history"
)

// progress tells the nemesis whether messages flow. The checker does not use it.
type progress struct {
	mu sync.Mutex
	// served is, for each place, the latest due time of a message whose acknowledgement was confirmed.
	served  map[*history.Place]time.Time
	lastAck time.Time
	// turns has when each client began the last turn that it finished at its own gateway.
	turns map[seat]time.Time
}

// seat is a role at one gateway.
type seat struct {
	role    string
	gateway int
}

func (p *progress) finishedTurn(s seat, began time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.turns[s] = began
}

// allAtHome returns nil if each client has since had a whole turn at its own gateway.
func (p *progress) allAtHome(since time.Time) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for s, began := range p.turns {
		if began.Before(since) {
			return fmt.Errorf("the %s of gateway %d is not served there", s.role, s.gateway)
		}
	}
	return nil
}

func (p *progress) acknowledged(at *history.Place, due time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lastAck = time.Now(); due.After(p.served[at]) {
		p.served[at] = due
	}
}

// lags says that a place is well behind its producers.
func (p *progress) lags(at *place) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Since(p.served[&at.Place]) > 4*time.Second
}

// awaitService returns when a message that is not yet sent or due has passed through each place.
func (p *progress) awaitService() error {
	since := time.Now()
	return eventually(patience, func() error {
		p.mu.Lock()
		defer p.mu.Unlock()
		var silent []string
		for _, at := range places {
			if !p.served[&at.Place].After(since) {
				silent = append(silent, at.Name)
			}
		}
		if len(silent) > 0 {
			return fmt.Errorf("for %v no new message has passed through %v", patience, silent)
		}
		return nil
	})
}

// awaitQuiet returns when nothing has been acknowledged for a while.
func (p *progress) awaitQuiet(while time.Duration) error {
	since := time.Now()
	return eventually(while+2*patience, func() error {
		p.mu.Lock()
		defer p.mu.Unlock()
		if min(time.Since(since), time.Since(p.lastAck)) < while {
			return fmt.Errorf("messages still come %v after the last send", time.Since(since))
		}
		return nil
	})
}
