package rabbitmq

import (
	"net"
	"sync"
)

const corkBytes = 32 << 10

// corkedConn gathers writes, since amqp091-go flushes after each publish and ack.
type corkedConn struct {
	net.Conn
	mu      sync.Mutex
	corks   int
	pending []byte
}

func (c *corkedConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.pending) == 0 && (c.corks == 0 || len(p) >= corkBytes) {
		return c.Conn.Write(p)
	}
	if c.pending = append(c.pending, p...); len(c.pending) < corkBytes {
		return len(p), nil
	}
	return len(p), c.flush()
}

// gather runs write, which must not wait for an answer, and then sends all that it wrote.
func (c *corkedConn) gather(write func()) {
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

func (c *corkedConn) flush() error {
	_, err := c.Conn.Write(c.pending)
	c.pending = c.pending[:0]
	return err
}
