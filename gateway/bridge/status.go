package bridge

import (
	"sync"
	"time"
)

// State is what a bridge is doing.
type State string

// The states.
const (
	// Standby leaves the bridge to another gateway of the fleet.
	Standby State = "standby"
	// Connecting has yet to reach both ends, or to fail.
	Connecting State = "connecting"
	// Running moves what comes.
	Running State = "running"
	// Waiting has a target that is full.
	Waiting State = "waiting"
	// Interrupted has met an error, and tries again.
	Interrupted State = "interrupted"
)

// Status describes a bridge on this gateway. It has no secrets.
type Status struct {
	Name, From, To string
	State          State
	// Since is when the state began.
	Since time.Time
	// LastError outlasts the trouble. It is empty if there has been none.
	LastError   string
	LastErrorAt time.Time
	// Moved counts what the target has confirmed, repeats included. Both counts begin when the bridge is started or changed.
	Moved, DeadLettered int64
}

// gauge is the Status that a bridge keeps and others read.
type gauge struct {
	mu     sync.Mutex
	status Status
}

func newGauge(s Spec) *gauge {
	return &gauge{status: Status{Name: s.Name, From: s.From.String(), To: s.To.String(), State: Standby, Since: time.Now()}}
}

func (g *gauge) read() Status {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.status
}

func (g *gauge) enter(state State, cause error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.status.State != state {
		g.status.State, g.status.Since = state, time.Now()
	}
	if cause != nil {
		g.status.LastError, g.status.LastErrorAt = cause.Error(), time.Now()
	}
}

// tally is what became of a batch.
type tally struct{ moved, deadLettered int64 }

func (g *gauge) count(t tally) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.status.Moved += t.moved
	g.status.DeadLettered += t.deadLettered
}
