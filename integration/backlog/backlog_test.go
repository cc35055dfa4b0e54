//go:build integration && linux

// Package backlog measures the built binary with many messages waiting, and how its work grows:
//
//	go test -tags integration -bench . -benchtime 1x -timeout 1h ./integration/backlog
package backlog

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
)

var (
	messages = flag.Int("messages", 2_000_000, "messages of 1 KiB in the backlog, half of them delayed")
	delay    = flag.Duration("delay", 3*time.Minute, "the delay, which must outlast the filling and the restarts")
	misses   = flag.Int("misses", 200_000, "messages before the one that a selector wants")
	settling = flag.Duration("settling", 2*time.Minute, "how long the disk space gets to come back")
)

const (
	bodySize = 1 << 10
	mb       = 1e6
	ackEvery = 250
)

// noise keeps compression from flattering the figures for the disk.
var noise = func() []byte {
	random := make([]byte, 64<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random) // it never fails
	return random
}()

func body(n int) string {
	at := n * (bodySize + 7) % (len(noise) - bodySize)
	return string(noise[at : at+bodySize])
}

func post(c *rig.Client, queue string, n int, headers ...string) {
	c.Post(queue, body(n), append(headers, "n:"+strconv.Itoa(n), "content-length:"+strconv.Itoa(bodySize))...)
}

// consume checks that the messages below count come once each, whole, and in order within their parity.
func consume(b *testing.B, sub *rig.Subscription, count int) {
	next := [2]int{0, 1}
	for taken := 1; taken <= count; taken++ {
		m := sub.Next()
		n, err := strconv.Atoi(m.Headers["n"])
		if err != nil || n != next[n%2] || m.Body != body(n) {
			b.Fatalf("want message %d or %d, got %v", next[0], next[1], m)
		}
		if next[n%2] += 2; taken%ackEvery == 0 || taken == count {
			sub.Write("ACK", "", m.AckHeaders()...)
		}
	}
	sub.Disconnect()
}

func BenchmarkBacklog(b *testing.B) {
	for b.Loop() {
		s := startServer(b)
		s.Patience += *delay
		queue, began := s.Queue("backlog"), time.Now()
		producer := s.Connect()
		for n := range *messages {
			post(producer, queue, n, fmt.Sprint("delivery-delay:", int64(n%2)*delay.Milliseconds()))
		}
		producer.Disconnect()
		b.ReportMetric(time.Since(began).Seconds(), "fill-s")
		b.ReportMetric(s.peakMemory()/mb, "fill-peak-MB")

		b.ReportMetric(s.diskUse()/mb, "disk-full-MB")

		s.Kill()
		b.ReportMetric(s.timeToFirstDelivery(queue).Seconds(), "start-after-kill-s")
		s.Stop()
		b.ReportMetric(s.timeToFirstDelivery(queue).Seconds(), "start-after-stop-s")
		if took := time.Since(began); took > *delay {
			b.Fatalf("the delayed half began to fall due; raise -delay above %v", took)
		}

		consume(b, s.Subscribe(queue, "ack:client"), *messages)
		b.ReportMetric(s.peakMemory()/mb, "drain-peak-MB")
		drained := time.Now()
		b.ReportMetric(s.settledDiskUse(*settling)/mb, "disk-drained-MB")
		b.Logf("the disk was watched for %v after the last acknowledgement", time.Since(drained).Round(time.Second))
		s.Stop()
	}
}

func BenchmarkMatchBehindMisses(b *testing.B) {
	for b.Loop() {
		s := startServer(b)
		queue, producer := s.Queue("misses"), s.Connect()
		for n := range *misses {
			post(producer, queue, n)
		}
		producer.Send(queue, "match", "wanted:true")
		// After a restart, the misses are in no cache of the gateway's.
		s.Restart()
		asked := time.Now()
		s.Subscribe(queue, "selector:wanted").Take("match")
		b.ReportMetric(time.Since(asked).Seconds(), "match-s")
		consume(b, s.Subscribe(queue, "ack:client"), *misses)
		b.ReportMetric(s.peakMemory()/mb, "peak-MB")
		s.Stop()
	}
}
