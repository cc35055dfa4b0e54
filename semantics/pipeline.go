package semantics

import (
	"errors"
	"sync"
)

// maxPipelineBytes bounds what one session has on its way to the backend.
const maxPipelineBytes = 4 << 20

// pipeline takes a session's work through the backend, in order. Only one batch is
// out at a time, and the work that gathers behind it becomes the next. So nothing
// is stored after something that failed, and a sender's order has no holes.
type pipeline struct {
	broker *Broker
	outbox *Outbox

	mu       sync.Mutex
	progress sync.Cond
	waiting  []*work
	bytes    int64
	running  bool

	// Whoever set running owns these.
	current []*work
	merged  Batch
	failure error
	done    func(error)
}

func newPipeline(broker *Broker, outbox *Outbox) *pipeline {
	p := &pipeline{broker: broker, outbox: outbox}
	p.progress.L = &p.mu
	p.done = func(err error) {
		p.finish(backendError(err))
		p.run()
	}
	return p
}

func backendError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrRefused):
		return errorOf(ErrUnavailable, "%w", err)
	default:
		return errorOf(ErrUnavailable, "what was not confirmed may or may not be stored: %w", err)
	}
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
		batch := p.batch()
		if p.failure == nil && (len(batch.Sends) > 0 || len(batch.Acks) > 0 || batch.SyncAcks) {
			p.broker.backend.Apply(batch, p.done)
			return
		}
		p.finish(p.failure)
	}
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

func (p *pipeline) batch() *Batch {
	if len(p.current) == 1 {
		return &p.current[0].batch
	}
	all := &p.merged
	for _, w := range p.current {
		all.Sends = append(all.Sends, w.batch.Sends...)
		all.Acks = append(all.Acks, w.batch.Acks...)
		all.Atomic = all.Atomic || w.batch.Atomic
		all.Sync = all.Sync || w.batch.Sync
		all.SyncAcks = all.SyncAcks || w.batch.SyncAcks
	}
	return all
}

func (p *pipeline) finish(err error) {
	p.merged = Batch{Sends: emptied(p.merged.Sends), Acks: emptied(p.merged.Acks)}
	for _, w := range p.current {
		if err != nil {
			unsettle(w.settled)
			p.fail(err, w)
			continue
		}
		w.fanout.deliver()
		for _, q := range w.relied {
			if lost := q.lost(); lost != nil {
				p.fail(lost, w)
			}
		}
		if p.failure == nil && len(w.receipts) > 0 {
			p.outbox.pushReceipts(w.receipts, w.receiptBytes)
		}
		// A consumer starts after its receipt, which simple clients expect to come first.
		for _, c := range w.starting {
			c.start()
		}
		forEachQueue(w.settled, (*queue).settled)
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
	for p.bytes > maxPipelineBytes || p.bytes > 0 && memory.writing.Load() > memory.writingShare {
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
