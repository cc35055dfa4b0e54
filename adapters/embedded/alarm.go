package embedded

import "time"

// alarm is a timer that runs only from start to stop, so an idle store never wakes.
type alarm struct {
	timer   *time.Timer
	running bool
}

// start does nothing to an alarm that is running, or has rung and not been stopped.
func (a *alarm) start(delay time.Duration) {
	switch {
	case a.running:
	case a.timer == nil:
		a.timer = time.NewTimer(delay)
	default:
		a.timer.Reset(delay)
	}
	a.running = true
}

func (a *alarm) stop() {
	if a.running {
		a.timer.Stop()
		a.running = false
	}
}

func (a *alarm) rings() <-chan time.Time {
	if !a.running {
		return nil
	}
	return a.timer.C
}
