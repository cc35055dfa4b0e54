package client

import (
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"jmsgate/gateway/stomp/frame"
)

// missedBeats is how many intervals a read may wait before the server is dead.
const missedBeats = 3

// pulse lets the heart-beat goroutines see the traffic, without a clock call or
// a timer for each read and write.
type pulse struct {
	wrote   atomic.Bool
	reads   atomic.Uint64 // counts starts and ends, so it is odd during a read
	stopped atomic.Bool
}

func (c *Conn) startHeartBeats(offered time.Duration) error {
	answer := c.connected.Get("heart-beat")
	if offered < time.Millisecond || answer == nil || c.version == frame.V10 {
		return nil
	}
	serverSends, serverWants, err := parseHeartBeat(string(answer))
	if err != nil {
		return err
	}
	if serverWants > 0 {
		// A write just after a tick skips the next beat, so the longest silence is
		// two ticks. That must be within one interval: ActiveMQ gives no grace.
		c.every(max(offered, serverWants)/3, c.beat)
	}
	if serverSends > 0 {
		c.every(max(offered, serverSends), c.newSilenceWatch())
	}
	return nil
}

func parseHeartBeat(value string) (sends, wants time.Duration, err error) {
	first, second, _ := strings.Cut(value, ",")
	sendsMillis, firstErr := strconv.ParseUint(strings.TrimSpace(first), 10, 32)
	wantsMillis, secondErr := strconv.ParseUint(strings.TrimSpace(second), 10, 32)
	if firstErr != nil || secondErr != nil {
		return 0, 0, fmt.Errorf("the server's heart-beat header %.40q is not two numbers", value)
	}
	return time.Duration(sendsMillis) * time.Millisecond, time.Duration(wantsMillis) * time.Millisecond, nil
}

func (c *Conn) every(interval time.Duration, tick func()) {
	c.heartbeat.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				tick()
			case <-c.closed:
				return
			}
		}
	})
}

// beat leaves queued frames alone: when they go out is the caller's choice.
func (c *Conn) beat() {
	c.flushMu.Lock()
	defer c.flushMu.Unlock()
	if !c.pulse.wrote.Load() {
		c.writeLocked([]byte{'\n'})
	}
	c.pulse.wrote.Store(false)
}

// newSilenceWatch counts only time that is spent in one read. A caller that is
// busy elsewhere cannot know whether the server beats.
func (c *Conn) newSilenceWatch() func() {
	var seen uint64
	var missed int
	return func() {
		if now := c.pulse.reads.Load(); now != seen || now%2 == 0 {
			seen, missed = now, 0
		} else if missed++; missed == missedBeats {
			c.pulse.stopped.Store(true)
			_ = c.socket.Close() // the blocked read reports ErrSilent
		}
	}
}
