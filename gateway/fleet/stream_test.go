package fleet

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"jmsgate/semantics"
)

func forEachOwner(t *testing.T, test func(t *testing.T, proxy proxyEnd, host hostEnd)) {
	a, b := pair(t, Options{})
	for name, owner := range map[string]*gateway{"self": a, "other": b} {
		t.Run(name, func(t *testing.T) {
			for range 20 {
				proxy, host := a.attach(owner)
				test(t, proxy, host)
			}
		})
	}
}

func sameNotice(a, b semantics.Notice) bool {
	x, y := a.Message, b.Message
	a.Message, b.Message = nil, nil
	return a == b && (x == y || x != nil && y != nil && bytes.Equal(x.Head(), y.Head()) && bytes.Equal(x.Body(), y.Body()))
}

func TestNoticesOutlastTheOwnersClose(t *testing.T) {
	sent := []semantics.Notice{delivery(1, 0), delivery(2, 3*fullFrame), delivery(3, 1), {Kind: 9, Tag: math.MaxUint64, Count: math.MaxUint32, Text: "gone"}}
	forEachOwner(t, func(t *testing.T, proxy proxyEnd, host hostEnd) {
		if err := host.Send(sent); err != nil {
			t.Fatal(err)
		}
		host.Close()
		if host.Send(sent) == nil {
			t.Error("a closed stream took more")
		}
		for range 3 {
			if err := proxy.Send([]semantics.Order{{Verb: 1}}); err != nil {
				t.Fatalf("Send failed before Receive had all: %v", err)
			}
		}
		if got := drain(proxy); !slices.EqualFunc(got, sent, sameNotice) {
			t.Fatalf("got %v, want %v", got, sent)
		}
		if proxy.Send([]semantics.Order{{Verb: 1}}) == nil {
			t.Error("a stream that has ended took more")
		}
	})
}

func TestOrdersOutlastTheProxysClose(t *testing.T) {
	var sent []semantics.Order
	for i := range uint64(30_000) {
		sent = append(sent, semantics.Order{Verb: uint8(i), Tag: i, Arg: -i})
	}
	forEachOwner(t, func(t *testing.T, proxy proxyEnd, host hostEnd) {
		got := background(func() []semantics.Order { return drain(host) })
		if err := proxy.Send(sent); err != nil {
			t.Fatal(err)
		}
		proxy.Close()
		if got := next(t, got); !slices.Equal(got, sent) {
			t.Fatalf("got %d orders, want %d", len(got), len(sent))
		}
	})
}

func flood(host hostEnd) <-chan error {
	return background(func() (err error) {
		for batch := []semantics.Notice{delivery(1, fullFrame)}; err == nil; {
			err = host.Send(batch)
		}
		return err
	})
}

func TestCloseEndsCallsThatWait(t *testing.T) {
	forEachOwner(t, func(t *testing.T, proxy proxyEnd, host hostEnd) {
		receiving, sending := background(func() []semantics.Order { return drain(host) }), flood(host)
		if _, err := proxy.Receive(); err != nil {
			t.Fatal(err)
		}
		host.Close()
		next(t, receiving)
		if err := next(t, sending); !errors.Is(err, errStreamClosed) {
			t.Errorf("Send ended with %v", err)
		}
	})
	forEachOwner(t, func(t *testing.T, proxy proxyEnd, _ hostEnd) {
		receiving := background(func() []semantics.Notice { return drain(proxy) })
		proxy.Close()
		next(t, receiving)
	})
}

func TestStalledStreamsHoldUpNothingElse(t *testing.T) {
	a, b := pair(t, Options{})
	for range 8 {
		_, host := a.attach(b)
		for range noticeWindow/fullFrame - 1 {
			if err := host.Send([]semantics.Notice{delivery(1, fullFrame)}); err != nil {
				t.Fatal(err)
			}
		}
		flood(host)
	}
	proxy, host := a.attach(b)
	flood(host)
	for range 4 * noticeWindow / fullFrame {
		if _, err := proxy.Receive(); err != nil {
			t.Fatal(err)
		}
	}
	a.asks(b)
}

func BenchmarkNotices(b *testing.B) {
	here, owner := pair(b, Options{})
	proxy, host := here.attach(owner)
	batch := slices.Repeat([]semantics.Notice{delivery(1, 1024)}, 100)
	go func() {
		for host.Send(batch) == nil {
		}
	}()
	b.SetBytes(1024)
	b.ReportAllocs()
	b.ResetTimer()
	for got := 0; got < b.N; {
		notices, err := proxy.Receive()
		if err != nil {
			b.Fatal(err)
		}
		got += len(notices)
	}
}
