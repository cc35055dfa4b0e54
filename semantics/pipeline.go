package semantics

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"time"
)

// maxPipelineBytes bounds what one session has on its way to the backend.
const maxPipelineBytes = 4 << 20

// pipeline takes a session's work through the backend, in order. Only one batch is
// out at a time, and the work that gathers behind it becomes the next. So nothing
// is stored after something that failed, and a sender's order has no holes.
type pipeline struct {
	broker    *Broker
	outbox    *Outbox
	limit     int64
	resolving sync.WaitGroup

	mu       sync.Mutex
	progress sync.Cond
	waiting  []*work
	bytes    int64
	running  bool

	// Whoever set running owns these.
	current  []*work
	merged   plan
	applying *plan
	sole     *backend
	failure  error
	started  time.Time
	done     func(error)
}

func newPipeline(broker *Broker, outbox *Outbox) *pipeline {
	p := &pipeline{broker: broker, outbox: outbox, limit: maxPipelineBytes}
	p.progress.L = &p.mu
	p.done = func(err error) {
		p.applying.noteOutcome(p.started, err)
		p.finish(err == nil, p.sole.explain(err))
		p.run()
	}
	return p
}

func (p *pipeline) submit(w *work) {
	p.broker.memory.writing.Add(w.bytes)
	p.mu.Lock()
	p.waiting = append(p.waiting, w)
	p.bytes += w.bytes
	idle := !p.running
	p.running = true
	p.mu.Unlock()
	if idle {
		p.run()
	}
}

func (p *pipeline) run() {
	for p.takeWaiting() {
		plan := p.plan()
		p.applying, p.started = plan, time.Now()
		waits := slices.ContainsFunc(p.current, func(w *work) bool { return w.abroad.waits() || slices.ContainsFunc(w.claims, (*idClaim).isStale) })
		switch journal := plan.journal(); {
		case p.failure != nil || len(plan.parts) == 0 && !waits:
			p.finish(p.failure == nil, p.failure)
			continue
		case journal == nil && len(plan.parts) == 1 && !waits:
			p.sole = plan.parts[0].backend
			p.sole.Apply(plan.soleBatch(), p.done)
		default:
			go func() {
				p.finish(p.applyInSteps(plan, journal))
				p.run()
			}()
		}
		return
	}
}

func (p *pipeline) applyInSteps(plan *plan, journal *journal) (committed bool, err error) {
	for _, w := range p.current {
		if err := cmp.Or(p.broker.fleet.renew(w.claims), w.abroad.check()); err != nil {
			return false, err
		}
	}
	if committed, err = p.applyHere(plan, journal); committed {
		carryOut(p.broker.fleet, p.current)
	}
	return committed, err
}

func (p *pipeline) applyHere(plan *plan, journal *journal) (committed bool, err error) {
	defer func() { plan.noteOutcome(p.started, err) }()
	if journal == nil {
		err = plan.apply()
		return err == nil, err
	}
	var settled []settlement
	for _, w := range p.current {
		settled = append(settled, w.settled...)
	}
	return journal.commit(plan, settled)
}

func (p *pipeline) takeWaiting() bool {
	var finished int64
	for _, w := range p.current {
		finished += w.bytes
		w.recycle()
	}
	p.broker.memory.writing.Add(-finished)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bytes -= finished
	p.current, p.waiting = p.waiting, emptied(p.current)
	p.running = len(p.current) > 0
	p.progress.Broadcast()
	return p.running
}

func (p *pipeline) plan() *plan {
	if len(p.current) == 1 {
		return &p.current[0].plan
	}
	for _, w := range p.current {
		p.merged.merge(&w.plan)
	}
	return &p.merged
}

// finish may have an error and yet be committed, if the journal has the work.
func (p *pipeline) finish(committed bool, err error) {
	p.merged.reset()
	untried := p.failure != nil
	for _, w := range p.current {
		refused := untried || errors.Is(err, ErrRefused)
		for _, claim := range w.claims {
			if committed || refused {
				p.broker.duplicates.conclude(claim, committed)
			} else {
				go p.broker.duplicates.resolve(claim, p.broker.stop)
			}
		}
		if !committed {
			p.takeBack(w, refused)
			p.fail(err, w)
			continue
		}
		w.stored()
		w.abroad.conclude(orderAccept)
		if err != nil {
			p.fail(err, w) // first, or a removal that fails too could be what the client is told
			forEachQueue(w.settled, (*queue).remove)
			continue
		}
		if w.failure != nil {
			p.fail(w.failure, w)
		}
		for _, q := range w.relied {
			if lost := q.lost(); lost != nil {
				p.fail(lost, w)
			}
		}
		forEachQueue(w.settled, (*queue).settled)
		if p.failure == nil && len(w.receipts) > 0 {
			p.outbox.pushReceipts(w.receipts, w.receiptBytes)
		}
		// A consumer starts after its receipt, which simple clients expect to come first.
		for _, c := range w.starting {
			c.supply.start()
		}
		for _, request := range w.draining {
			request.consumer.supply.drain(request.grant)
		}
	}
}

// takeBack returns the messages that a failed work was to acknowledge, unless it turns out to have done so.
func (p *pipeline) takeBack(w *work, refused bool) {
	if refused {
		unsettle(w.settled)
		w.abroad.conclude(orderReturn)
	} else if len(w.settled)+len(w.abroad.accepted) > 0 {
		unknown, abroad := slices.Clone(w.settled), w.abroad
		w.abroad.accepted = nil
		p.resolving.Go(func() { resolve(unknown) })
		p.resolving.Go(func() { abroad.resolve(p.broker.stop) })
	}
}

func (p *pipeline) fail(cause error, w *work) {
	var receipt []byte
	if len(w.receipts) > 0 {
		receipt = w.receipts[0].Receipt
	}
	p.failure = cause
	p.outbox.fail(cause, receipt)
}

// awaitRoom holds a producer back while the backend is behind it.
func (p *pipeline) awaitRoom() {
	memory := p.broker.memory
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.bytes > p.limit || p.bytes > 0 && memory.writing.Load() > memory.writingShare {
		p.progress.Wait()
	}
}

func (p *pipeline) awaitIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.running {
		p.progress.Wait()
	}
}
