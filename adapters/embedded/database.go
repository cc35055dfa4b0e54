package embedded

import (
	"bytes"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"

	"jmsgate/semantics"
)

// database is Pebble in a locked folder.
type database struct {
	pebble  *pebble.DB
	lock    *pebble.Lock
	dir     string
	fs      *patientFS
	logs    *logFS
	space   *space
	sizes   sizes
	log     *slog.Logger
	repeats throttle

	hadDatabase bool
	logsBegun   atomic.Uint64 // each memtable has a log of its own

	// Pebble panics when it is used after Close, so readers hold this.
	inUse  sync.RWMutex
	closed bool
}

func openDatabase(options Options) (*database, error) {
	lock, err := lockFolder(options.FS, options.Dir)
	if err != nil {
		return nil, err
	}
	db := &database{lock: lock, dir: options.Dir, sizes: sizesFor(options.FS, options.Dir), log: options.Log.With("dir", options.Dir)}
	if err := db.start(options); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return db, nil
}

func (db *database) start(options Options) (err error) {
	if db.hadDatabase, err = checkFormat(options.FS, options.Dir); err == nil && !db.hadDatabase {
		err = writeFormat(options.FS, options.Dir)
	}
	if err != nil {
		return err
	}
	db.space = newSpace(options.FS, options.Dir, db.sizes, db.log)
	if err := db.space.checkRoomToStart(); err != nil {
		return err
	}
	db.fs = newPatientFS(options.FS, db.space.ballast, db.log)
	db.logs = &logFS{FS: manifestFS{db.fs}}
	db.pebble, err = pebble.Open(options.Dir, db.pebbleOptions())
	return err
}

func (db *database) close() error {
	db.inUse.Lock()
	defer db.inUse.Unlock()
	db.closed = true
	return errors.Join(db.pebble.Close(), db.lock.Close())
}

// get returns a copy of a value, or ErrGone.
func (db *database) get(k key) ([]byte, error) {
	db.inUse.RLock()
	defer db.inUse.RUnlock()
	if db.closed {
		return nil, errClosed
	}
	value, closer, err := db.pebble.Get(k[:])
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, semantics.ErrGone
	}
	if err != nil {
		return nil, err
	}
	value = bytes.Clone(value)
	return value, closer.Close()
}

// view lends an iterator, which sees the keys as they were when it was made.
func (db *database) view(keys span, use func(*pebble.Iterator) error) error {
	db.inUse.RLock()
	defer db.inUse.RUnlock()
	if db.closed {
		return errClosed
	}
	iterator, err := db.pebble.NewIter(&pebble.IterOptions{LowerBound: keys.from, UpperBound: keys.to})
	if err != nil {
		return err
	}
	err = use(iterator)
	// An iterator that fails looks like one that has ended; Close tells them apart.
	if failure := iterator.Close(); failure != nil {
		return failure
	}
	return err
}

// scan visits keys in order. The slices are valid only during the visit.
func (db *database) scan(keys span, visit func(key, value []byte) error) error {
	return db.view(keys, func(iterator *pebble.Iterator) error {
		for iterator.First(); iterator.Valid(); iterator.Next() {
			value, err := iterator.ValueAndErr()
			if err != nil {
				return err
			}
			if err := visit(iterator.Key(), value); err != nil {
				return err
			}
		}
		return nil
	})
}
