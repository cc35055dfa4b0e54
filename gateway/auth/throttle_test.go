package auth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

const home, abroad = "192.0.2.1:1", "198.51.100.1:1"

// timedGate has the users ann and bob, whose password is "right".
type timedGate struct {
	*Gate
	t *testing.T
}

func withGate(t *testing.T, test func(*testing.T, timedGate)) {
	synctest.Test(t, func(t *testing.T) {
		users, err := New([]User{{Name: "ann", Password: "right"}, {Name: "bob", Password: "right"}})
		if err != nil {
			t.Fatal(err)
		}
		g := timedGate{NewGate(slog.New(slog.DiscardHandler)), t}
		g.SetUsers(users)
		test(t, g)
	})
}

func (g timedGate) try(address, login, password string) error {
	_, err := g.LogIn(g.t.Context(), Attempt{Login: login, Password: password, Address: address})
	return err
}

func (g timedGate) guess(times int, address, login string) {
	for range times {
		if g.try(address, login, "wrong") == nil {
			g.t.Fatal("a wrong password got in")
		}
	}
}

func (g timedGate) expectIn(address, login string, after time.Duration) {
	g.t.Helper()
	began := time.Now()
	if err := g.try(address, login, "right"); err != nil || time.Since(began) != after {
		g.t.Errorf("%s from %s: got %v after %s, want to be in after %s", login, address, err, time.Since(began), after)
	}
}

func TestFailuresSlowTheirAddressAndTheirUserForAWhile(t *testing.T) {
	withGate(t, func(_ *testing.T, g timedGate) {
		g.expectIn(home, "ann", 0)
		g.guess(20, abroad, "ann")
		g.expectIn(home, "ann", 0)
		g.expectIn(home, "bob", 0)
		g.expectIn("192.0.2.2:1", "ann", maxDelay)
		g.expectIn("198.51.100.1:2", "bob", maxDelay)

		g.guess(20, "[2001:db8::1]:1", "nobody")
		g.expectIn("[2001:db8::2]:1", "bob", maxDelay)
		time.Sleep(2 * failuresKept)
		g.expectIn("[2001:db8::2]:1", "ann", 0)
	})
}

func TestGuessesInParallelAreBoundedAndLockNoOneOut(t *testing.T) {
	withGate(t, func(t *testing.T, g timedGate) {
		g.expectIn(abroad, "bob", 0)
		g.guess(10, abroad, "ann")
		var checked atomic.Int64
		var all sync.WaitGroup
		for range 10 * maxWaiting {
			all.Go(func() {
				if errors.Is(g.try(abroad, "ann", "wrong"), ErrRefused) {
					checked.Add(1)
				}
			})
			all.Go(func() { g.expectIn(home, "ann", maxDelay) })
		}
		synctest.Wait()
		g.expectIn(abroad, "bob", 0)
		if all.Wait(); checked.Load() != maxWaiting {
			t.Errorf("%d guesses were checked", checked.Load())
		}
	})
}

func TestTheMemoryOfFailuresIsBounded(t *testing.T) {
	throttle := newThrottle()
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	for i := range 2 * maxGeneration {
		address := fmt.Sprintf("10.0.%d.%d:1", i/256, i%256)
		if err := throttle.try(gone, address, address, func() error { return ErrRefused }); !errors.Is(err, ErrRefused) {
			t.Fatal(err)
		}
	}
	if kept := len(throttle.delays.young) + len(throttle.delays.old) + len(throttle.waiting); kept > 2*maxGeneration {
		t.Errorf("%d entries are kept", kept)
	}
}
