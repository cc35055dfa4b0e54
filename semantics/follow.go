package semantics

import (
	"errors"
	"sync"
	"time"
)

// joinWait is how long a subscription waits to share a follower, which a slow subscriber may be holding back.
const joinWait = time.Second

var errBehind = errors.New("the follower is behind")

// followings are the running Follows, which the non-durable subscribers
// of one backend and pattern share.
type followings struct {
	// mu is held while a Follow starts.
	mu      sync.Mutex
	running map[followKey]*following
}

type followKey struct {
	backend *backend
	pattern Destination
}

// following feeds non-durable subscriptions from a backend's own topics.
type following struct {
	key      followKey
	follower Follower
	// users is guarded by followings.mu.
	users int

	mu      sync.RWMutex
	tree    topicTree
	members map[*subscription]struct{}
	failure error
}

// join has a subscription get what is published from now on, and nothing older.
func (fs *followings) join(sub *subscription, on *backend) error {
	var f *following
	err := errBehind
	for errors.Is(err, errBehind) {
		f, err = fs.useCurrent(followKey{on, sub.topic}, f)
	}
	if err == nil {
		sub.followings = append(sub.followings, f)
		err = f.add(sub)
	}
	if err != nil {
		return errorOf(ErrUnavailable, "cannot follow %s on backend %s: %w", sub.topic, on.name, err)
	}
	return nil
}

// useCurrent returns, in use unless it fails, a following that has passed on all that was published before.
func (fs *followings) useCurrent(key followKey, behind *following) (*following, error) {
	f, fresh, err := fs.use(key, behind)
	if err != nil || fresh {
		return f, err
	}
	caughtUp := make(chan error, 1)
	go func() { caughtUp <- f.follower.CatchUp() }()
	select {
	case err = <-caughtUp:
	case <-time.After(joinWait):
		err = errBehind
	}
	if err != nil {
		fs.release(f)
	}
	return f, err
}

func (fs *followings) use(key followKey, behind *following) (f *following, fresh bool, err error) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if f = fs.running[key]; f == nil || f == behind || f.failed() != nil {
		f, fresh = &following{key: key, members: map[*subscription]struct{}{}}, true
		if f.follower, err = key.backend.topics.Follow(key.pattern, f.deliver, f.lose); err != nil {
			return nil, false, err
		}
		fs.running[key] = f
	}
	f.users++
	return f, fresh, nil
}

func (fs *followings) leave(sub *subscription) {
	for _, f := range sub.followings {
		f.remove(sub)
		fs.release(f)
	}
}

func (fs *followings) release(f *following) {
	fs.mu.Lock()
	f.users--
	unused := f.users == 0
	if unused && fs.running[f.key] == f {
		delete(fs.running, f.key)
	}
	fs.mu.Unlock()
	if unused {
		f.follower.Close()
	}
}

func (f *following) add(sub *subscription) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.members[sub] = struct{}{}
	f.tree.add(sub)
	return f.failure
}

func (f *following) remove(sub *subscription) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if _, joined := f.members[sub]; joined {
		delete(f.members, sub)
		f.tree.remove(sub)
	}
}

func (f *following) failed() error {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.failure
}

func (f *following) deliver(messages []*Message) {
	w := newWork()
	defer w.recycle()
	f.mu.RLock()
	for _, m := range messages {
		if w.matches = f.tree.appendMatches(w.matches, string(m.field(fieldDestination)), m); len(w.matches) > 0 {
			// A buffer may keep the message long after the rest of its batch has gone.
			w.copyToMatches(m.detached(), false)
		}
	}
	f.mu.RUnlock()
	w.fanout.deliver()
	w.fanout.awaitRoom(func() bool { return false })
}

func (f *following) lose(cause error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.failure = cause
	for sub := range f.members {
		sub.buffered.close(errorOf(ErrUnavailable, "messages of %s may have been missed: %w", sub.topic, cause))
	}
}
