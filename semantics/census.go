package semantics

import (
	"context"
	"maps"
	"slices"
	"sync"
)

const (
	// maxCensusNames bounds the destinations whose delayed messages are counted.
	maxCensusNames = 50_000
	// These bound the messages that are counted where reading them takes memory and disk.
	maxLeasedCensus, maxLeasedCensusBytes = 100_000, 256 << 20
)

// census counts a backend's delayed messages by destination. It reads each rung ahead of
// the scheduler, when someone looks, and takes off what the scheduler then moves.
type census struct {
	// The scheduler's turn guards these.
	ladderPlace
	total, bytes int64

	mu sync.Mutex
	to map[Destination]int64
}

// restart is for when it is not known what has left the rungs.
func (c *census) restart() { c.readings = nil }

func (c *census) change(m *Message, by int64) {
	to := m.destination()
	c.total, c.bytes = c.total+by, c.bytes+by*m.size()
	switch count := c.to[to] + by; {
	case count <= 0:
		delete(c.to, to)
	case count > 1 || by < 0 || len(c.to) < maxCensusNames:
		c.to[to] = count
	}
}

func (c *census) counts() map[Destination]int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.to)
}

// noteLeft follows the acknowledgement of messages on their rungs.
func (s *scheduler) noteLeft(left []parked) {
	c := &s.census
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range left {
		if c.hasPassed(p) {
			c.change(p.message, -1)
		}
	}
}

// takeCensus reads what has come since the last. A gateway that does not move the messages counts none.
func (s *scheduler) takeCensus(ctx context.Context) (err error) {
	for rung := len(s.rungs) - 1; rung >= 0 && err == nil; {
		err = s.inTurn(ctx, func() error {
			more, err := s.census.readOn(s, rung)
			if !more {
				rung--
			}
			return err
		})
	}
	return err
}

func (c *census) readOn(s *scheduler, rung int) (more bool, err error) {
	readings, err := s.readings()
	if !slices.Equal(readings, c.readings) || err != nil {
		c.mu.Lock()
		c.ladderPlace, c.total, c.bytes, c.to = ladderPlace{readings: readings}, 0, 0, map[Destination]int64{}
		c.mu.Unlock()
	}
	if err != nil || s.backend().traits.Leasing && (c.total >= maxLeasedCensus || c.bytes >= maxLeasedCensusBytes) {
		return false, err
	}
	page, more, err := c.read(s, rung)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range page {
		c.change(p.message, 1)
	}
	return more, err
}
