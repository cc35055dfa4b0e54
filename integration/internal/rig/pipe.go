package rig

import (
	"bytes"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

// pipeCapacity stands for the buffers of two sockets.
const pipeCapacity = 256 << 10

// pipeEnd is a connection in memory. Unlike net.Pipe it buffers and can be half
// closed, as TCP does.
type pipeEnd struct {
	changed *sync.Cond // its lock guards both ends
	peer    *pipeEnd

	incoming            bytes.Buffer
	closed, writeClosed bool
	readBy, writeBy     time.Time
}

func newPipe() (near, far *pipeEnd) {
	changed := sync.NewCond(new(sync.Mutex))
	near, far = &pipeEnd{changed: changed}, &pipeEnd{changed: changed}
	near.peer, far.peer = far, near
	return near, far
}

func (p *pipeEnd) Read(b []byte) (int, error) {
	p.changed.L.Lock()
	defer p.changed.L.Unlock()
	for {
		switch {
		case p.closed:
			return 0, net.ErrClosed
		case passed(p.readBy):
			return 0, os.ErrDeadlineExceeded
		case p.incoming.Len() > 0:
			p.changed.Broadcast()
			return p.incoming.Read(b)
		case p.peer.writeClosed:
			return 0, io.EOF
		}
		p.wait(p.readBy)
	}
}

func (p *pipeEnd) Write(b []byte) (n int, err error) {
	p.changed.L.Lock()
	defer p.changed.L.Unlock()
	for n < len(b) {
		switch room := pipeCapacity - p.peer.incoming.Len(); {
		case p.writeClosed || p.peer.closed:
			return n, io.ErrClosedPipe
		case passed(p.writeBy):
			return n, os.ErrDeadlineExceeded
		case room > 0:
			written, _ := p.peer.incoming.Write(b[n:min(len(b), n+room)])
			n += written
			p.changed.Broadcast()
		default:
			p.wait(p.writeBy)
		}
	}
	return n, nil
}

func passed(deadline time.Time) bool { return !deadline.IsZero() && !time.Now().Before(deadline) }

func (p *pipeEnd) wait(deadline time.Time) {
	if !deadline.IsZero() {
		defer time.AfterFunc(time.Until(deadline), func() { _ = p.change(func() {}) }).Stop()
	}
	p.changed.Wait()
}

func (p *pipeEnd) change(do func()) error {
	p.changed.L.Lock()
	defer p.changed.L.Unlock()
	do()
	p.changed.Broadcast()
	return nil
}

func (p *pipeEnd) readable() bool {
	p.changed.L.Lock()
	defer p.changed.L.Unlock()
	return !p.closed && p.incoming.Len() > 0
}

func (p *pipeEnd) Close() error      { return p.change(func() { p.closed, p.writeClosed = true, true }) }
func (p *pipeEnd) CloseWrite() error { return p.change(func() { p.writeClosed = true }) }

func (p *pipeEnd) SetDeadline(t time.Time) error {
	return p.change(func() { p.readBy, p.writeBy = t, t })
}
func (p *pipeEnd) SetReadDeadline(t time.Time) error  { return p.change(func() { p.readBy = t }) }
func (p *pipeEnd) SetWriteDeadline(t time.Time) error { return p.change(func() { p.writeBy = t }) }

func (p *pipeEnd) LocalAddr() net.Addr  { return &net.UnixAddr{Name: "pipe"} }
func (p *pipeEnd) RemoteAddr() net.Addr { return p.LocalAddr() }
