//go:build linux

package main

import (
	"fmt"
	"slices"
)

const brokerNotes = "The persistent 4-by-4 workload with the messages in Kafka or RabbitMQ, beside the rest. " +
	"One Kafka node confirms without an fsync, so its rows keep a weaker promise than the others. " +
	"The native clients have the same connections and windows as the STOMP client, each on a fresh node with the same settings; " +
	"franz-go has a partition for each producer and consumer and commits no offsets, and amqp091-go acknowledges 100 messages at a time.\n"

// brokerWorkloads are the columns of the brokers' table.
var brokerWorkloads = []string{"persistent", "transactions", "persistent-latency"}

func notInBrokerTable(w workload) bool { return !slices.Contains(brokerWorkloads, w.name) }

// brokerSections are the figures and the targets of jmsgate on Kafka and RabbitMQ, if it ran there.
func (r report) brokerSections() []string {
	if !slices.ContainsFunc(r.columns, func(c column) bool { return c.server.role == onBroker }) {
		return nil
	}
	rows := [][]string{{"Server", "Messages", "p99 latency at that rate", "Transactions of 10", "p99 latency at 1,000 a second"}}
	for _, c := range r.columns {
		if c.server.role == reference {
			continue
		}
		full := c.cells["persistent"]
		rows = append(rows, []string{
			c.server.title, formatCell(full, formatRate), formatCell(cell{figure: full.p99, err: full.err}, formatLatency),
			formatCell(c.cells["transactions"], formatRate), formatCell(c.cells["persistent-latency"], formatLatency),
		})
	}
	return []string{brokerNotes, table(rows), r.brokerTargetsTable()}
}

func (r report) brokerTargetsTable() string {
	w := workload{name: "persistent"}
	kafka, rabbit := r.cellOf("jmsgate-kafka", w), r.cellOf("jmsgate-rabbitmq", w)
	// A backend's ceiling is what its own client gets from it.
	franzGo, amqp := r.cellOf("franz-go", w), r.cellOf("amqp091", w)
	return table([][]string{
		{"Messages a second of", "Against", "Times as many", "Target", "Met"},
		compare("jmsgate on Kafka", "the best peer", kafka, r.bestPeer(w), franzGo, 2),
		compare("jmsgate on Kafka", "plain franz-go", kafka, franzGo, franzGo, 0.5),
		compare("jmsgate on RabbitMQ", "RabbitMQ's STOMP plugin", rabbit, r.cellOf("rabbitmq", w), amqp, 2),
		compare("jmsgate on RabbitMQ", "native AMQP", rabbit, amqp, amqp, 0),
	})
}

func compare(who, opponent string, ours, theirs, backend cell, target float64) []string {
	v := verdict{target: fmt.Sprintf("%gx", target)}
	if ours.figure > 0 && theirs.figure > 0 {
		advantage := ours.figure / theirs.figure
		v.advantage, v.met = formatAdvantage(advantage), workload{}.meets(advantage >= target, ours.figure, ceiling{"backend", backend.figure})
	}
	if target == 0 {
		v.target, v.met = "none", ""
	}
	return row(who, []string{opponent}, v)
}
