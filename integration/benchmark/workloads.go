//go:build linux

package main

import (
	"strconv"

	"jmsgate/integration/internal/peer"
)

// The features that not every server has.
const (
	selectors       = "selectors"
	webSocket       = "WebSocket"
	amqp10          = "AMQP 1.0"
	temporaryQueues = "temporary queues"
	groups          = "groups"
	browsing        = "browsing"
	wildcards       = "wildcards"
	destinations    = "destinations"
	delays          = "delays"
	redelivery      = "redelivery after a NACK"
	priorities      = "priorities"
	backlogs        = "backlogs"
)

const browseDepth = 100_000

const baseNote = "The base is a persistent queue over STOMP, with bodies of 256 random bytes and no properties, 4 producers with 500 receipts " +
	"outstanding each, and 4 consumers that acknowledge each message, with a prefetch of 1,000. A row says what it changes. " +
	"A cold backlog is drained after a restart of the server, with its files out of the page cache; a Kafka or RabbitMQ behind jmsgate stays up."

// workloads end with those that leave a peer busy or slow, or need it started anew.
var workloads = []workload{
	{name: "base", title: "Base", target: 8},
	{name: "tls", title: "TLS", scheme: peer.TLS},
	{name: "websocket", title: "WebSocket", scheme: peer.WebSocket, feature: webSocket},
	{name: "amqp", title: "AMQP 1.0, sent in awaited batches of 500", scheme: peer.AMQP, feature: amqp10},
	{name: "16b", title: "16 B", size: 16},
	{name: "4k", title: "4 KiB", size: 4 << 10},
	{name: "64k", title: "64 KiB, 50 receipts, prefetch 100", size: 64 << 10, receipts: 50, flags: "--prefetch 100"},
	{name: "64k-json", title: "64 KiB, compressible", size: 64 << 10, receipts: 50, flags: "--prefetch 100 --compressible"},
	{name: "10m", title: "10 MiB, 1 receipt, prefetch 2", size: 10 << 20, receipts: 1, flags: "--prefetch 2"},
	{name: "10m-json", title: "10 MiB, compressible", size: 10 << 20, receipts: 1, flags: "--prefetch 2 --compressible"},
	{name: "10-properties", title: "10 properties", properties: 10},
	{name: "50-properties", title: "50 properties", properties: 50},
	{name: "one-waiting", title: "1 producer, 1 receipt, 1 consumer", producers: 1, receipts: 1, flags: "--consumers 1"},
	{name: "many-waiting", title: "64 producers, 1 receipt", producers: 64, receipts: 1, target: 3},
	{name: "1000-clients", title: "500 producers, 4 receipts, 500 consumers", producers: 500, receipts: 4, flags: "--consumers 500"},
	{name: "tx-1", title: "Transactions of 1, each awaited", transaction: 1, receipts: 1},
	{name: "tx-100", title: "Transactions of 100, each awaited", transaction: 100, receipts: 1},
	{name: "prefetch-1", title: "Prefetch 1, 50 receipts", receipts: 50, flags: "--prefetch 1 --window 400"},
	{name: "nack", title: "Each message refused once", flags: "--nack", feature: redelivery},
	{name: "like", title: "20 consumers with LIKE selectors", flags: "--consumers 20 --selectors --match like", feature: selectors},
	{name: "range", title: "20 consumers with BETWEEN selectors", flags: "--consumers 20 --selectors --match range", feature: selectors},
	{name: "groups", title: "1,000 message groups", flags: "--groups 250", feature: groups},
	{
		name: "persistent-latency", title: "p99 latency at 1,000 a second, 1 to 1",
		producers: 1, flags: "--rate 1000 --consumers 1", latency: true,
	},
	{name: "latency", title: "p99 latency, non-persistent", bare: true, flags: "--rate 1000", latency: true},
	{name: "non-persistent", title: "Non-persistent, 1 to 1, no receipts, auto", bare: true, target: 3},
	{name: "fan-out", title: "Non-persistent topic, 50 subscribers", bare: true, topic: true, flags: "--consumers 50 --window 2000", target: 5},
	{
		name: "selectors", title: "Non-persistent topic, 200 selectors",
		bare: true, topic: true, flags: "--consumers 200 --selectors", feature: selectors, target: 5,
	},
	{
		name: "requests", title: "Non-persistent round trips, 16 requesters",
		bare: true, flags: "--requests --producers 16 --consumers 2", feature: temporaryQueues,
	},
	{
		name: "browse", title: "Browsing 100,000 messages",
		bare: true, flags: "--persistent --browse " + strconv.Itoa(browseDepth), feature: browsing, once: true,
	},
	{name: "delayed", title: "Delayed by 50 ms", flags: "--delay 50ms --window 50000", feature: delays},
	{
		name: "durable", title: "100 durable subscribers, 50 receipts",
		topic: true, receipts: 50, flags: "--consumers 100 --durable --window 400", once: true,
	},
	{name: "destinations", title: "1,000 queues", queues: 1000, feature: destinations, once: true},
	{
		name: "wildcards", title: "Non-persistent, 10,000 wildcard subscriptions",
		bare: true, topic: true, flags: "--patterns 10000 --consumers 10 --window 2000", feature: wildcards, once: true,
	},
	{name: "priorities", title: "10 priorities", flags: "--priorities", feature: priorities},
	{name: "backlog", title: "Draining a cold backlog", feature: backlogs, once: true},
	{
		name: "connections", title: "10,000 idle connections, each with heart-beats and a subscription",
		trial: &trial{run: holdConnections, memoryTarget: crowdMemoryTarget},
	},
	{
		name: "queues", title: "10,000 queues, each with a message across a restart",
		trial: &trial{run: useQueues},
	},
}
