//go:build linux

package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"jmsgate/gateway/bench"
	"jmsgate/integration/internal/peer"
)

// The features that not every server has.
const (
	selectors       = "selectors"
	transactions    = "transactions"
	webSocket       = "WebSocket"
	temporaryQueues = "temporary queues"
	groups          = "groups"
	browsing        = "browsing"
	wildcards       = "wildcards"
)

const browseDepth = 100_000

// workload is one row of the table.
type workload struct {
	name, title  string
	flags        string // of jmsgate bench, but for those below
	topic        bool
	persistent   bool
	bodySize     int
	latency      bool    // the figure is p99 latency, not deliveries a second
	transactions bool    // the figure is commits a second
	target       float64 // how many times better than the best peer jmsgate should be, or 0
	outstanding  int     // receipts that all producers together may wait for, or 0 if the disk sets no ceiling
	feature      string  // one that not every server has
	scheme       string  // plain STOMP if empty
	once         bool    // its set-up takes peers too long to repeat, so one run has the time of all
	trial        *trial
}

var workloads = []workload{
	{
		name: "persistent", title: "persistent queue, 4 producers with 500 receipts outstanding each, 4 consumers, client-individual",
		flags:      "--producers 4 --receipts 500 --consumers 4 --ack client-individual",
		persistent: true, bodySize: 256, target: 5, outstanding: 4 * 500,
	},
	{
		name: "transactions", title: "persistent transactions of 10 messages, 4 producers that wait for each commit, 4 consumers",
		flags:      "--producers 4 --transaction 10 --consumers 4 --ack client-individual",
		persistent: true, transactions: true, feature: transactions, bodySize: 256,
	},
	{
		name: "non-persistent", title: "non-persistent queue, 1 to 1, auto",
		bodySize: 256, target: 3,
	},
	{
		name: "many-waiting", title: "persistent, 64 producers, each waiting for every receipt",
		flags:      "--producers 64 --receipts 1 --consumers 4 --ack client-individual",
		persistent: true, bodySize: 256, target: 3, outstanding: 64,
	},
	{
		name: "one-waiting", title: "persistent, 1 producer waiting for every receipt",
		flags:      "--receipts 1 --ack client-individual",
		persistent: true, bodySize: 256, target: 1.2, outstanding: 1,
	},
	{
		name: "fan-out", title: "topic with 50 subscribers, deliveries",
		flags: "--consumers 50 --window 2000",
		topic: true, bodySize: 256, target: 5,
	},
	{
		name: "selectors", title: "topic with 200 subscribers, a selector each",
		flags: "--consumers 200 --selectors",
		topic: true, feature: selectors, bodySize: 256, target: 5,
	},
	{
		name: "large", title: "64 KiB persistent bodies, 4 producers with 50 receipts outstanding each, 4 consumers",
		flags:      "--producers 4 --receipts 50 --consumers 4 --ack client-individual --prefetch 100",
		persistent: true, bodySize: 64 << 10, target: 1, outstanding: 4 * 50,
	},
	{
		name: "latency", title: "p99 latency at 1,000 a second, non-persistent",
		flags:    "--rate 1000",
		bodySize: 256, latency: true, target: 2,
	},
	{
		name: "persistent-latency", title: "p99 latency at 1,000 a second, persistent",
		flags:      "--rate 1000 --receipts 500 --ack client-individual",
		persistent: true, bodySize: 256, latency: true, target: 2, outstanding: 500,
	},
	{
		name: "tls", title: "non-persistent queue, 1 to 1, over TLS",
		scheme: peer.TLS, bodySize: 256, target: 2,
	},
	{
		name: "websocket", title: "non-persistent queue, 1 to 1, over WebSocket",
		scheme: peer.WebSocket, feature: webSocket, bodySize: 256, target: 2,
	},
	{
		name: "requests", title: "request and reply over temporary queues, 16 waiting requesters, 2 responders, round trips",
		flags:   "--requests --producers 16 --consumers 2",
		feature: temporaryQueues, bodySize: 256, target: 2,
	},
	{
		name: "groups", title: "the persistent queue above with 1,000 message groups",
		flags:   "--groups 250 --producers 4 --receipts 500 --consumers 4 --ack client-individual",
		feature: groups, persistent: true, bodySize: 256, target: 2, outstanding: 4 * 500,
	},
	{
		name: "browse", title: "browsing a persistent queue of 100,000 messages",
		flags:   "--browse " + strconv.Itoa(browseDepth) + " --timeout 1m",
		feature: browsing, persistent: true, bodySize: 256, target: 2, once: true,
	},
	{ // last, since peers go on deleting its subscriptions for a while
		name: "wildcards", title: "10,000 wildcard subscriptions on 10 connections, messages to 1,000 topics",
		flags:   "--patterns 10000 --consumers 10 --window 2000 --timeout 1m",
		feature: wildcards, topic: true, bodySize: 256, target: 2, once: true,
	},
	{
		name: "connections", title: "10,000 idle connections, each with heart-beats and a subscription",
		trial: &trial{run: holdConnections, memoryTarget: crowdMemoryTarget},
	},
	{
		name: "queues", title: "10,000 queues, each with a message across a restart",
		trial: &trial{run: useQueues},
	},
}

func (w workload) String() string { return w.name }

// args are those of jmsgate bench, but for the times.
func (w workload) args(node *peer.Node) []string {
	kind := "queue"
	if w.topic {
		kind = "topic"
	}
	args := strings.Fields(w.flags)
	if w.scheme == peer.TLS {
		args = append(args, "--ca", node.CertFile)
	}
	return append(args, "--url", node.URL(cmp.Or(w.scheme, peer.STOMP)),
		fmt.Sprintf("/%s/bench.%s", kind, w.name),
		"--size", strconv.Itoa(w.bodySize),
		"--persistent="+strconv.FormatBool(w.persistent))
}

func (w workload) figureOf(result bench.Result) float64 {
	switch {
	case w.latency:
		return result.Latency.P99
	case w.transactions:
		return result.TransactionsPerSecond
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
