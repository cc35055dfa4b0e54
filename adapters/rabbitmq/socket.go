package rabbitmq

import (
	"bufio"
	"net"
	"sync"
	"time"
)

const (
	corkBytes = 32 << 10
	readBytes = 64 << 10
)

// socket saves system calls: amqp091-go flushes after each publish and ack, and reads
// 4 KiB at a time. It is no net.Conn, or the library would set a deadline for each frame.
type socket struct {
	*wireCount
	conn net.Conn

	mu      sync.Mutex
	corks   int
	pending []byte
}

func newSocket(conn net.Conn, silence time.Duration) *socket {
	return &socket{wireCount: newWireCount(bufio.NewReaderSize(heartbeatReader{conn, silence}, readBytes)), conn: conn}
}

// heartbeatReader fails when the broker has been silent for too long, and closes the socket.
// amqp091-go would do that only after each channel's write has ended, which TCP may not allow for many minutes.
type heartbeatReader struct {
	conn    net.Conn
	silence time.Duration
}

func (r heartbeatReader) Read(p []byte) (int, error) {
	if err := r.conn.SetReadDeadline(time.Now().Add(r.silence)); err != nil {
		return 0, err
	}
	n, err := r.conn.Read(p)
	if err != nil {
		_ = r.conn.Close()
	}
	return n, err
}

func (c *socket) Close() error { return c.conn.Close() }

func (c *socket) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.pending) == 0 && (c.corks == 0 || len(p) >= corkBytes) {
		return c.conn.Write(p)
	}
	if c.pending = append(c.pending, p...); len(c.pending) < corkBytes {
		return len(p), nil
	}
	return len(p), c.flush()
}

// gather runs write, which must not wait for an answer, and then sends all that it wrote.
func (c *socket) gather(write func()) {
	c.mu.Lock()
	c.corks++
	c.mu.Unlock()

	write()

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.corks--; len(c.pending) > 0 && c.flush() != nil {
		_ = c.Close() // the reader then ends every channel
	}
}

func (c *socket) flush() error {
	_, err := c.conn.Write(c.pending)
	c.pending = c.pending[:0]
	return err
}
