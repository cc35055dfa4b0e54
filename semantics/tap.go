package semantics

import (
	"errors"
	"sync/atomic"
	"time"
)

// retryPause follows a failure of work that the broker does on its own account.
const retryPause = time.Second

// signal wakes one goroutine. Signals that come while it is busy count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// pause returns false if stop is closed first.
func pause(stop <-chan struct{}, wait time.Duration) bool {
	select {
	case <-stop:
		return false
	case <-time.After(wait):
		return true
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// reading is one claim on a private store, which one goroutine reads from start to end.
type reading struct {
	source Source
	next   Position
	wake   signal
	unread atomic.Bool
	lost   signal
}

func startReading(t *target, wake signal) (r *reading, err error) {
	r = &reading{wake: wake, lost: newSignal()}
	r.unread.Store(true)
	if r.source, err = t.store.Open(r); err != nil {
		return nil, err
	}
	return r, nil
}

// Arrived implements Watcher.
func (r *reading) Arrived([]Entry) {
	r.unread.Store(true)
	r.wake.send()
}

// Lost implements Watcher.
func (r *reading) Lost(error) { r.lost.send() }

// read returns the next messages, or none if there are no more now. A nil reading has none.
func (r *reading) read() ([]Entry, error) {
	for r != nil && r.unread.Swap(false) {
		page, err := r.source.Read(r.next, pageBytes)
		if err != nil || page.More {
			r.unread.Store(true)
		}
		if err != nil {
			return nil, err
		}
		if r.next = page.Next; len(page.Entries) > 0 {
			return page.Entries, nil
		}
	}
	return nil, nil
}

// rewind has all that is not acknowledged read again. After a failed batch, only
// the store knows what that is.
func (r *reading) rewind() {
	if r != nil {
		r.next = 0
		r.expectMore()
	}
}

// expectMore has the next read ask the store, whose Watcher may be told later.
func (r *reading) expectMore() {
	if r != nil {
		r.unread.Store(true)
	}
}

// tap keeps a private store claimed whenever no other gateway has it.
type tap struct {
	*target
	// current is nil while the store is not claimed.
	current atomic.Pointer[reading]
}

// holds reports whether the store is certainly claimed just now.
func (t *tap) holds() bool {
	r := t.current.Load()
	if r == nil {
		return false
	}
	leased, may := r.source.(LeasedSource)
	return !may || leased.Holds()
}

func (t *tap) keep(b *Broker, wake signal, stop <-chan struct{}) {
	for {
		r, err := startReading(t.target, wake)
		if err == nil {
			t.current.Store(r)
			wake.send()
			select {
			case <-r.lost:
				b.log.Warn("lost a claim; trying to get it back", "backend", t.backend.name, "store", t.name.Name)
			case <-stop:
			}
			t.current.Store(nil)
			r.source.Close()
		} else if !errors.Is(err, ErrClaimed) {
			b.log.Error("cannot claim a store; trying again", "backend", t.backend.name, "store", t.name.Name, "cause", err)
		}
		if !pause(stop, claimPause) {
			return
		}
	}
}
