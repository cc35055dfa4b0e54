package rabbitmq

import (
	"context"
	"sync"
)

// barrier lets a batch with SyncAcks wait for the acks and marks of all before it.
type barrier struct {
	mu     sync.Mutex
	serial uint64
	// unsettled has the batches whose acks still wait for their sends.
	unsettled map[uint64]chan struct{}
	// touched has the sources that may have something to send, each with a stamp of its last change.
	touched map[*source]uint64
	stamp   uint64
}

func (b *barrier) enter(settles bool) (serial uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.unsettled == nil {
		b.unsettled, b.touched = map[uint64]chan struct{}{}, map[*source]uint64{}
	}
	if b.serial++; settles {
		b.unsettled[b.serial] = make(chan struct{})
	}
	return b.serial
}

func (b *barrier) leave(serial uint64, sources []*source) {
	if len(sources) == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stamp++
	for _, s := range sources {
		b.touched[s] = b.stamp
	}
	close(b.unsettled[serial])
	delete(b.unsettled, serial)
}

func (b *barrier) forget(s *source) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.touched, s)
}

func (b *barrier) await(ctx context.Context, serial uint64) error {
	if err := awaitAll(ctx, b.earlierThan(serial)); err != nil {
		return err
	}
	b.mu.Lock()
	stamp := b.stamp
	flushes := make([]<-chan struct{}, 0, len(b.touched))
	for s := range b.touched {
		flushes = append(flushes, s.requestFlush())
	}
	b.mu.Unlock()
	if err := awaitAll(ctx, flushes); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for s, changed := range b.touched {
		if changed <= stamp {
			delete(b.touched, s)
		}
	}
	return nil
}

func (b *barrier) earlierThan(serial uint64) (settled []<-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for other, c := range b.unsettled {
		if other < serial {
			settled = append(settled, c)
		}
	}
	return settled
}

func awaitAll(ctx context.Context, events []<-chan struct{}) error {
	for _, event := range events {
		select {
		case <-event:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
