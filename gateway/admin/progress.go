package admin

import (
	"cmp"
	"sync"
	"time"

	"jmsgate/gateway/admin/api"
	"jmsgate/semantics"
)

const progressInterval, repeatInterval = 200 * time.Millisecond, time.Second

// progress writes the lines of long work, which may have several steps.
type progress struct {
	call *call
	// mu keeps update apart from repeatDuring.
	mu sync.Mutex
	// before has the sums of the steps that are finished, and line those with the one under way.
	before, line api.Progress
	shown        time.Time
}

func (c *call) newProgress() *progress { return &progress{call: c, shown: time.Now()} }

// update takes the state of the step under way.
func (p *progress) update(destination string, step semantics.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	reason := step.SkipReason
	if reason == "" && step.InFlight > 0 {
		reason = "a consumer holds it"
	}
	p.line = api.Progress{
		Destination: destination, Count: step.Done, Scanned: step.Scanned, Expected: step.Total,
		Total: p.before.Total + step.Done, Skipped: p.before.Skipped + step.Skipped + step.InFlight, SkipReason: cmp.Or(p.before.SkipReason, reason),
	}
	p.call.done = p.line.Total
	p.show()
}

// repeatDuring writes lines also while work is silent. As long as some of a request's
// body is unread, only a write can tell that the client has gone.
func (p *progress) repeatDuring(work func()) {
	var repeating sync.WaitGroup
	defer repeating.Wait()
	finished := make(chan struct{})
	defer close(finished)
	repeating.Go(func() {
		for {
			select {
			case <-finished:
				return
			case <-time.After(repeatInterval):
				p.mu.Lock()
				p.show()
				p.mu.Unlock()
			}
		}
	})
	work()
}

func (p *progress) show() {
	if time.Since(p.shown) >= progressInterval {
		p.write(p.line)
		p.shown = time.Now()
		_ = p.call.out.control().Flush() // if the client has gone, the request's context ends
	}
}

func (p *progress) finishStep() {
	p.line.Finished = true
	p.write(p.line)
	p.before = api.Progress{Total: p.line.Total, Skipped: p.line.Skipped, SkipReason: p.line.SkipReason}
	p.line = p.before
}

// end writes the last line. It leaves a failure before anything was done to an HTTP status.
func (p *progress) end(err error) error {
	if p.line.Done = err == nil; err != nil {
		p.line.Error = p.call.causeOf(err).Error()
	}
	if err == nil || p.call.out.begun || p.line.Total > 0 {
		p.write(p.line)
	}
	return err
}

func (p *progress) write(line api.Progress) {
	p.call.out.Header().Set("Content-Type", linesType)
	_ = api.NewEncoder(p.call.out).Encode(line) // as for Flush
}
