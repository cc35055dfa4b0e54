//go:build linux

package main

import (
	"cmp"
	"fmt"
	"strings"

	"jmsgate/gateway/bench"
	"jmsgate/integration/internal/peer"
)

// floor is the least target: how many times better than the best peer jmsgate should be in any cell.
const floor = 2

// workload is one row of the table. What is zero is as in the base.
type workload struct {
	name, title                            string
	producers, receipts, transaction, size int
	properties, queues                     int
	flags                                  string // further ones of jmsgate bench, which win over the base's
	scheme                                 string
	bare                                   bool // it starts from the defaults of jmsgate bench, not from the base
	topic                                  bool
	latency                                bool    // the figure is p99 latency, not deliveries a second
	target                                 float64 // on the embedded store, if above the floor
	feature                                string  // one that not every server has
	once                                   bool    // its set-up takes peers too long to repeat, so one run has the time of all
	trial                                  *trial
}

// shape is what a ceiling depends on.
type shape struct {
	producers          int
	pending            int // messages that each producer may have unconfirmed
	size               int
	properties, queues int
}

func (w workload) String() string { return w.name }

func (w workload) shape() shape {
	return shape{cmp.Or(w.producers, 4), cmp.Or(w.receipts, 500) * max(w.transaction, 1), cmp.Or(w.size, bench.DefaultBodySize), w.properties, max(w.queues, 1)}
}

// stores says that the row is bound by how fast its queues can store messages.
func (w workload) stores() bool { return !w.bare && !w.topic && w.feature != backlogs }

// args are those of jmsgate bench, but for the times.
func (w workload) args(node *peer.Node) []string {
	flags := "/queue/bench." + w.name
	if w.topic {
		flags = "/topic/bench." + w.name
	}
	if s := w.shape(); !w.bare {
		flags += fmt.Sprintf(" --persistent --producers %d --receipts %d --transaction %d --size %d --properties %d --destinations %d --consumers 4",
			s.producers, s.pending/max(w.transaction, 1), w.transaction, s.size, w.properties, w.queues)
	}
	if !w.bare && w.scheme != peer.AMQP {
		flags += " --ack client-individual"
	}
	args := append(strings.Fields(flags+" "+w.flags), "--url", node.URL(cmp.Or(w.scheme, peer.STOMP)))
	if w.scheme == peer.TLS {
		args = append(args, "--ca", node.CertFile)
	}
	return args
}

func (w workload) figureOf(result bench.Result) float64 {
	if w.latency {
		return result.Latency.P99
	}
	return result.DeliveriesPerSecond
}

func (w workload) format(figure float64) string {
	if w.latency {
		return formatLatency(figure)
	}
	return formatRate(figure)
}

// advantage says how many times better the first figure is than the second.
func (w workload) advantage(ours, theirs float64) float64 {
	if w.latency {
		return theirs / ours
	}
	return ours / theirs
}
