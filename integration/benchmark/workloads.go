//go:build linux

package main

import (
	"fmt"
	"strconv"
	"strings"

	"jmsgate/gateway/bench"
)

// workload is one row of the table.
type workload struct {
	name, title  string
	flags        string // of jmsgate bench, but for those below
	topic        bool
	persistent   bool
	selectors    bool
	bodySize     int
	latency      bool    // the figure is p99 latency, not deliveries a second
	transactions bool    // the figure is commits a second
	target       float64 // how many times better than the best peer jmsgate should be, or 0
	diskBound    bool    // the target is also met at the disk's limit
}

var workloads = []workload{
	{
		name: "persistent", title: "persistent queue, 4 producers with 500 receipts outstanding each, 4 consumers, client-individual",
		flags:      "--producers 4 --receipts 500 --consumers 4 --ack client-individual",
		persistent: true, bodySize: 256, target: 5,
	},
	{
		name: "transactions", title: "persistent transactions of 10 messages, 4 producers that wait for each commit, 4 consumers",
		flags:      "--producers 4 --transaction 10 --consumers 4 --ack client-individual",
		persistent: true, transactions: true, bodySize: 256,
	},
	{
		name: "non-persistent", title: "non-persistent queue, 1 to 1, auto",
		bodySize: 256, target: 3,
	},
	{
		name: "many-waiting", title: "persistent, 64 producers, each waiting for every receipt",
		flags:      "--producers 64 --receipts 1 --consumers 4 --ack client-individual",
		persistent: true, bodySize: 256, target: 3,
	},
	{
		name: "one-waiting", title: "persistent, 1 producer waiting for every receipt",
		flags:      "--receipts 1 --ack client-individual",
		persistent: true, bodySize: 256, target: 1.2,
	},
	{
		name: "fan-out", title: "topic with 50 subscribers, deliveries",
		flags: "--consumers 50 --window 2000",
		topic: true, bodySize: 256, target: 5,
	},
	{
		name: "selectors", title: "topic with 200 subscribers, a selector each",
		flags: "--consumers 200",
		topic: true, selectors: true, bodySize: 256, target: 5,
	},
	{
		name: "large", title: "64 KiB persistent bodies, 4 producers with 50 receipts outstanding each, 4 consumers",
		flags:      "--producers 4 --receipts 50 --consumers 4 --ack client-individual --prefetch 100",
		persistent: true, bodySize: 64 << 10, target: 1, diskBound: true,
	},
	{
		name: "latency", title: "p99 latency at 1,000 a second, non-persistent",
		flags:    "--rate 1000",
		bodySize: 256, latency: true, target: 2,
	},
	{
		name: "persistent-latency", title: "p99 latency at 1,000 a second, persistent",
		flags:      "--rate 1000 --receipts 500 --ack client-individual",
		persistent: true, bodySize: 256, latency: true, target: 2,
	},
}

func (w workload) String() string { return w.name }

func (w workload) args() []string {
	kind := "queue"
	if w.topic {
		kind = "topic"
	}
	return append(strings.Fields(w.flags),
		fmt.Sprintf("/%s/bench.%s", kind, w.name),
		"--size", strconv.Itoa(w.bodySize),
		"--persistent="+strconv.FormatBool(w.persistent),
		"--selectors="+strconv.FormatBool(w.selectors))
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
