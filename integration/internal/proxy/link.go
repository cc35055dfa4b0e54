package proxy

import (
	"bytes"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// Link carries connections, and can be broken. Its zero value is sound.
type Link struct {
	// Bytes counts what has passed, both ways.
	Bytes atomic.Int64
	trap  atomic.Pointer[trap]

	mu   sync.Mutex
	down bool
	// stall is closed when the link carries bytes again.
	stall   chan struct{}
	delay   time.Duration
	sockets []net.Conn
}

type trap struct {
	text   []byte
	sprung chan struct{}
}

// DropNext swallows the next write that has a text, and says when.
func (l *Link) DropNext(text string) <-chan struct{} {
	t := &trap{[]byte(text), make(chan struct{})}
	l.trap.Store(t)
	return t.sprung
}

type tapped struct {
	*Link
	to net.Conn
}

func (w tapped) Write(data []byte) (int, error) {
	if t := w.trap.Load(); t != nil && bytes.Contains(data, t.text) && w.trap.CompareAndSwap(t, nil) {
		close(t.sprung)
		return len(data), nil
	}
	w.travel()
	w.Bytes.Add(int64(len(data)))
	return w.to.Write(data)
}

// travel takes as long as the link now does.
func (l *Link) travel() {
	l.mu.Lock()
	stall, delay := l.stall, l.delay
	l.mu.Unlock()
	if stall != nil {
		<-stall
	}
	time.Sleep(delay)
}

// Join connects a client to a server, or closes it.
func (l *Link) Join(near net.Conn, server string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.down {
		_ = near.Close()
		return
	}
	far, err := net.Dial("tcp", server)
	if err != nil {
		_ = near.Close()
		return
	}
	l.sockets = append(l.sockets, near, far)
	for _, ends := range [][2]net.Conn{{near, far}, {far, near}} {
		go func() {
			_, _ = io.Copy(tapped{l, ends[0]}, ends[1])
			l.travel()
			_ = ends[0].Close()
		}()
	}
}

// Cut ends every connection, and refuses new ones until Mend.
func (l *Link) Cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, socket := range l.sockets {
		_ = socket.Close()
	}
	l.down, l.sockets = true, nil
	l.flow()
}

// Stall is a cut of which neither end is told. What they write, and their closing, arrives after Mend.
func (l *Link) Stall() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stall == nil {
		l.stall = make(chan struct{})
	}
}

// Slow holds up each write, of 32 KiB at most, until Mend.
func (l *Link) Slow(delay time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.delay = delay
}

// Mend makes the link sound.
func (l *Link) Mend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down = false
	l.flow()
}

func (l *Link) flow() {
	if l.stall != nil {
		close(l.stall)
	}
	l.stall, l.delay = nil, 0
}
