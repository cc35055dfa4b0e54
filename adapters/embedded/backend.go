// Package embedded is the backend that needs no other program: it keeps messages
// in a folder, in a Pebble database and files of large bodies beside it.
// docs/storage.md describes what is stored.
//
// One goroutine, the writer, makes every change. Readers take a store's mutex to
// see what it has published, and hold it over no I/O.
package embedded

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"

	"jmsgate/semantics"
)

const maxMessageSize = 1 << 30

var errClosed = errors.New("the embedded store is closed")

// Options says where a backend keeps its data.
type Options struct {
	// Dir is the folder. It is created if need be.
	Dir string
	// FS is the file system; nil is the real disk.
	FS vfs.FS
	// Log hears about a full or failing disk; nil is slog.Default.
	Log *slog.Logger
}

// Backend implements semantics.Backend.
type Backend struct {
	db      *database
	inbox   *inbox
	chunks  chunkCache
	close   func() error
	failure atomic.Pointer[error] // why the writer has given up

	// mu is held while a store's creation or deletion joins the inbox, so that the
	// writer sees them in the order in which the map did.
	mu     sync.Mutex
	stores map[semantics.Destination]*store
	nextID uint64
}

var _ semantics.Backend = (*Backend)(nil)

// Open opens the store in a folder, or creates one. Only one Backend at a time,
// in any process, may have a folder open.
func Open(options Options) (*Backend, error) {
	if options.Log == nil {
		options.Log = slog.Default()
	}
	if options.FS == nil {
		// Pebble knows the locks of its own process by their path.
		dir, err := filepath.Abs(options.Dir)
		if err != nil {
			return nil, folderError(options.Dir, err)
		}
		options.FS, options.Dir = vfs.Default, dir
	}
	db, err := openDatabase(options)
	if err != nil {
		return nil, folderError(options.Dir, err)
	}
	b := &Backend{db: db, inbox: newInbox(), stores: map[semantics.Destination]*store{}}
	w := newWriter(b)
	if err := w.recoverState(); err != nil {
		return nil, folderError(options.Dir, errors.Join(err, db.close()))
	}
	b.close = sync.OnceValue(func() error {
		db.fs.stopWaiting()
		b.inbox.close()
		return errors.Join(w.failure, db.close())
	})
	go w.run()
	return b, nil
}

// Traits implements semantics.Backend.
func (b *Backend) Traits() semantics.Traits {
	return semantics.Traits{Atomic: true}
}

// Declare implements semantics.Backend. It does not wait for the disk: the store
// is durable no later than the first message in it.
func (b *Backend) Declare(name semantics.Destination) (semantics.Store, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.inbox.isClosed() {
		return nil, errClosed
	}
	s := b.stores[name]
	if s == nil {
		s = newStore(b, b.nextID, name)
		b.nextID++
		b.stores[name] = s
		b.inbox.put(request{declare: s, done: func(error) {}})
	}
	return s, nil
}

// List implements semantics.Backend.
func (b *Backend) List() ([]semantics.Destination, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.inbox.isClosed() {
		return nil, errClosed
	}
	return slices.Collect(maps.Keys(b.stores)), nil
}

// State implements semantics.Backend.
func (b *Backend) State(prefix string) (map[string][]byte, error) {
	records := map[string][]byte{}
	err := b.db.scan(withPrefix(recordKey(prefix)), func(key, value []byte) error {
		records[string(key[1:])] = append([]byte{}, value...)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("reading the state records: %w", err)
	}
	return records, nil
}

// Apply implements semantics.Backend. Every batch is atomic, whether it asks or not.
func (b *Backend) Apply(batch *semantics.Batch, done func(error)) {
	b.inbox.put(request{batch: batch, done: done})
}

// Close implements semantics.Backend. A second call returns what the first did.
func (b *Backend) Close() error { return b.close() }

func (b *Backend) allStores() []*store {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Values(b.stores))
}
