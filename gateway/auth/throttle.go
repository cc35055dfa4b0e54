package auth

import (
	"context"
	"errors"
	"hash/maphash"
	"net/netip"
	"sync"
	"time"
)

const (
	// Each failure doubles the wait, from firstDelay up to maxDelay.
	firstDelay = 50 * time.Millisecond
	maxDelay   = 2 * time.Second
	// maxWaiting bounds the attempts of one address that wait at a time, and so its guesses.
	maxWaiting = 100

	failuresKept  = 5 * time.Minute
	successesKept = 24 * time.Hour
)

// ErrTooOften answers a login whose password was not even looked at.
var ErrTooOften = errors.New("too many failed logins from this address; try again shortly")

// culprit is an address, a login, or the two together.
type culprit struct {
	address netip.Addr
	// login is a hash, since a stranger chooses its length.
	login uint64
}

// throttle slows the logins of an address, and those of a user, that have failed of late.
//
// The wait comes before the check, or a guesser would take the lack of a prompt answer for
// a no. It is short and bounded, so no one can lock a user out; and at an address from which
// the user has logged in before, only failures of that user at that address count.
type throttle struct {
	mu       sync.Mutex
	delays   recent[time.Duration]
	familiar recent[bool]
	waiting  map[culprit]int
}

var loginSeed = maphash.MakeSeed()

func newThrottle() *throttle {
	return &throttle{delays: recent[time.Duration]{span: failuresKept}, familiar: recent[bool]{span: successesKept}, waiting: map[culprit]int{}}
}

func (t *throttle) try(ctx context.Context, address, login string, check func() error) error {
	start, both := time.Now(), culprit{networkOf(address), maphash.String(loginSeed, login)}
	if err := t.awaitTurn(ctx, both); err != nil {
		return err
	}
	err := check()
	if err == nil {
		t.succeeded(both)
	} else {
		_ = sleep(ctx, t.failed(both)-time.Since(start)) // the answer is no either way
	}
	return err
}

func (t *throttle) awaitTurn(ctx context.Context, both culprit) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	line, delay := both, t.delays.get(both)
	if !t.familiar.get(both) {
		line = culprit{address: both.address}
		delay = max(t.delays.get(line), t.delays.get(culprit{login: both.login}))
	}
	if delay == 0 {
		return nil
	}
	// Failures elsewhere may slow a crowd of the user's clients, and must not turn them away.
	if t.waiting[line] >= maxWaiting && t.delays.get(line) > 0 {
		return ErrTooOften
	}
	t.waiting[line]++
	t.mu.Unlock()
	err := sleep(ctx, delay)
	t.mu.Lock()
	if t.waiting[line]--; t.waiting[line] == 0 {
		delete(t.waiting, line)
	}
	return err
}

func (t *throttle) succeeded(both culprit) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.familiar.set(both, true)
	t.delays.forget(both)
}

// failed returns how long the attempt should take in all.
func (t *throttle) failed(both culprit) (longest time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range []culprit{both, {address: both.address}, {login: both.login}} {
		delay := min(max(2*t.delays.get(c), firstDelay), maxDelay)
		t.delays.set(c, delay)
		longest = max(longest, delay)
	}
	return longest
}

// networkOf takes an IPv6 /64 for one address, since one machine may have all of it.
func networkOf(address string) netip.Addr {
	parsed, err := netip.ParseAddrPort(address)
	if err != nil {
		return netip.IPv4Unspecified()
	}
	addr := parsed.Addr().Unmap()
	return netip.PrefixFrom(addr, min(addr.BitLen(), 64)).Masked().Addr()
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
