package kafka

import "sync"

// callbacks calls done functions and watchers one at a time, in order, under no lock.
type callbacks struct {
	mu      sync.Mutex
	idle    sync.Cond
	queue   []func()
	running bool
}

func newCallbacks() *callbacks {
	c := &callbacks{}
	c.idle.L = &c.mu
	return c
}

func (c *callbacks) post(call func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.queue = append(c.queue, call); !c.running {
		c.running = true
		go c.run()
	}
}

func (c *callbacks) run() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.queue) > 0 {
		calls := c.queue
		c.queue = nil
		c.mu.Unlock()
		for _, call := range calls {
			call()
		}
		c.mu.Lock()
	}
	c.running = false
	c.idle.Broadcast()
}

func (c *callbacks) wait() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.running {
		c.idle.Wait()
	}
}
