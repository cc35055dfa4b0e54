package kafka

import (
	"fmt"
	"sync"
	"sync/atomic"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/record"
	"jmsgate/adapters/kafka/internal/table"
	"jmsgate/semantics"
)

type phase int

const (
	open phase = iota
	// releasing takes no new batches, and still stores the earlier ones.
	releasing
	ended
)

// claim is a semantics.Source.
type claim struct {
	store  *store
	ledger *ledger
	row    table.Key
	over   chan struct{} // closed when it has ended
	// ringing says that a call of Arrived is on its way.
	ringing atomic.Bool

	// Under the ledger's lock:
	phase   phase
	watcher semantics.Watcher
	topics  *fetch.Watcher
	entry   entry
	stored  map[string]map[string][]byte // the rows of partitions that are not yet found
	parts   []*part
	partOf  map[fetch.Partition]*part

	reading  sync.Mutex
	spans    spans
	nextPart int
	decoder  record.Decoder
}

func newClaim(s *store) *claim {
	return &claim{store: s, ledger: s.backend.ledger, over: make(chan struct{}), partOf: map[fetch.Partition]*part{}}
}

func (c *claim) isEnded() bool { return c.phase == ended }

// onlyLooks reports whether the claim is a Stat's, which has no bid and changes nothing.
func (c *claim) onlyLooks() bool { return c.row == table.Key{} }

func (c *claim) isOpen() bool {
	c.ledger.mu.Lock()
	defer c.ledger.mu.Unlock()
	return c.phase == open
}

func (c *claim) errEnded() error { return fmt.Errorf("the claim on %s has ended", c.store.name) }

func (c *claim) watch(watcher semantics.Watcher) error {
	c.ledger.mu.Lock()
	defer c.ledger.mu.Unlock()
	if c.phase != open {
		return c.errEnded()
	}
	c.watcher, c.store.reader = watcher, c
	return nil
}

// ring tells the watcher to read. It gives no entries: the Read will find them cached.
func (c *claim) ring() {
	if c.ringing.Swap(true) {
		return
	}
	c.ledger.callbacks.post(func() {
		c.ringing.Store(false)
		c.ledger.mu.Lock()
		watcher, listening := c.watcher, c.phase == open
		c.ledger.mu.Unlock()
		if watcher != nil && listening {
			watcher.Arrived(nil)
		}
	})
}

// lose is called under the ledger's lock.
func (c *claim) lose(cause error) {
	if watcher := c.watcher; watcher != nil {
		c.watcher = nil
		c.ledger.callbacks.post(func() { watcher.Lost(cause) })
	}
}

// Close implements semantics.Source.
func (c *claim) Close() {
	c.rescueReturned()
	c.ledger.mu.Lock()
	defer c.ledger.mu.Unlock()
	c.ledger.release(c)
}

// release withdraws the bid in the transaction that stores the claim's last changes.
func (l *ledger) release(c *claim) {
	if c.phase == open {
		c.phase = releasing
		l.barrier(&job{releases: c})
	}
}

func (l *ledger) end(c *claim) {
	if c.phase == ended {
		return
	}
	c.phase = ended
	delete(l.claims, c)
	c.stopReading()
	close(c.over)
}

// stopReading is called under the ledger's lock.
func (c *claim) stopReading() {
	if c.store.reader == c {
		c.store.reader = nil
	}
	c.store.backend.reader.Unwatch(c.topics)
	c.dropEchoes()
	for _, p := range c.parts {
		delete(c.ledger.dirty, p)
		p.log.Release()
	}
	c.parts, c.partOf, c.stored = nil, nil, nil
}
