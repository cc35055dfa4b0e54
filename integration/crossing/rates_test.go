//go:build integration && linux

package crossing

import (
	"cmp"
	"fmt"
	"log"
	"strings"
	"testing"
	"time"

	"jmsgate/integration/internal/kafkanode"
	"jmsgate/integration/internal/rabbitnode"
	"jmsgate/integration/internal/rig"
)

const (
	// rabbitBacklog takes some seconds wherever RabbitMQ is an end.
	rabbitBacklog = 100_000
	// fastFactor makes it last as long elsewhere.
	fastFactor = 10
)

// BenchmarkBridges prints how fast bridges move a backlog, on brokers of its own. Give it -benchtime 1x.
func BenchmarkBridges(b *testing.B) {
	r := startRace(b)
	few := cmp.Or(*size, rabbitBacklog)
	many := few * fastFactor
	// The first passes only warm the brokers up.
	r.alone(r.rabbit, few/5)
	r.alone(r.kafka, many)
	r.bridge(r.embedded, r.kafka, many)
	r.bridge(r.rabbit, r.kafka, few)

	kafka, embedded, rabbit := r.alone(r.kafka, many), r.alone(r.embedded, many), r.alone(r.rabbit, few)
	var table strings.Builder
	table.WriteString("\n| Bridge | Messages a second | Compared with | Messages a second | Ratio | Target |\n|---|---:|---|---:|---:|---:|\n")
	row := func(name string, rate float64, rival pace, target float64) {
		fmt.Fprintf(&table, "| %s | %.0f | %s | %.0f | %.2f | %.2f |\n", name, rate, rival.what, rival.rate, rate/rival.rate, target)
	}
	row("RabbitMQ to Kafka", r.bridge(r.rabbit, r.kafka, few), slower(rabbit.out, kafka.in), 0.8)
	row("Kafka to RabbitMQ", r.bridge(r.kafka, r.rabbit, few), slower(kafka.out, rabbit.in), 0.8)
	row("embedded to Kafka", r.bridge(r.embedded, r.kafka, many), slower(embedded.out, kafka.in), 0.8)
	bridge, mover, shovel := r.withinRabbitMQ(few)
	row("RabbitMQ to RabbitMQ", bridge, pace{"RabbitMQ's shovel", shovel}, 1.5)
	row("RabbitMQ to RabbitMQ", bridge, pace{"the ceiling: a plain amqp091 mover", mover}, 0.7)
	fmt.Println(table.String())
}

type pace struct {
	what string
	rate float64
}

func (p pace) String() string { return fmt.Sprintf("%s: %.0f a second", p.what, p.rate) }

func slower(a, b pace) pace {
	if a.rate < b.rate {
		return a
	}
	return b
}

// end is a backend as the source or the target of a bridge.
type end struct {
	title   string
	backend rig.Backend
	// kind is that of a target here.
	kind   string
	native func(t testing.TB, name string) target
}

// race has one gateway, which is restarted for each measurement.
type race struct {
	b                       *testing.B
	gateway                 *rig.Process
	host                    *rabbitnode.VHost
	embedded, kafka, rabbit end
	names                   int
}

func startRace(b *testing.B) *race {
	kafka, err := kafkanode.Start(b.Context(), kafkanode.Options{})
	must(b, err)
	b.Cleanup(func() { must(b, kafka.Stop()) })
	rabbit, err := rabbitnode.Start(b.Context(), rabbitnode.Options{Plugins: []string{"rabbitmq_shovel"}})
	must(b, err)
	b.Cleanup(func() { must(b, rabbit.Stop()) })

	r := &race{b: b, host: rabbit.VHost(b), embedded: end{title: "embedded", backend: rig.Embedded, kind: "queue"}}
	r.kafka = end{"Kafka", rig.KafkaAt(kafka.Address), "topic", func(t testing.TB, name string) target { return newKafkaTopic(t, kafka.Address, name) }}
	r.rabbit = end{"RabbitMQ", rig.RabbitMQAt(r.host.URL), "queue", func(t testing.TB, name string) target { return newQuorumQueue(t, r.host.URL, name) }}
	r.gateway = rig.StartProcess(b, placement, rig.Embedded, r.kafka.backend, r.rabbit.backend)
	return r
}

const placement = `
destinations:
  - {match: /queue/@.kafka.>, backend: kafka}
  - {match: /topic/@.kafka.>, backend: kafka}
  - {match: /queue/@.rabbitmq.>, backend: rabbitmq}
`

func (r *race) newName(e end) string {
	r.names++
	return r.gateway.Name(fmt.Sprint(e.backend.Name, ".n", r.names))
}

func (r *race) restart(bridges string) {
	r.gateway.Configure(placement + bridges)
	r.gateway.Restart()
}

func (r *race) stream(destination string) *stream {
	return openStream(r.b, r.gateway.Socket(), destination)
}

// fill leaves out the first message's time, in which the destination is made.
func (r *race) fill(destination string, count int) (rate float64) {
	s := r.stream(destination)
	s.send(0, 1)
	start := time.Now()
	s.send(1, count)
	return float64(count-1) / time.Since(start).Seconds()
}

// alone measures a STOMP client that only sends, and one that only consumes a backlog.
func (r *race) alone(e end, count int) (paces struct{ in, out pace }) {
	queue := "/queue/" + r.newName(e)
	paces.in = pace{"sending to " + e.title, r.fill(queue, count)}
	if e.kind != "queue" {
		paces.in.rate = r.fill("/"+e.kind+"/"+r.newName(e), count)
	}
	r.restart("")
	paces.out = pace{"consuming from " + e.title, float64(count-1) / r.stream(queue).drain(count).Seconds()}
	log.Printf("%v, %v", paces.in, paces.out)
	return paces
}

func (r *race) bridge(from, to end, count int) float64 {
	return r.bridgeBetween(r.newName(from), to, r.newName(to), count)
}

func (r *race) bridgeBetween(queue string, to end, name string, count int) float64 {
	defer r.restart("")
	return r.measure(queue, to, name, count, func() {
		r.restart(fmt.Sprintf("bridges: [{name: b, from: /queue/%s, to: /%s/%s}]", queue, to.kind, name))
	})
}

// withinRabbitMQ has each move the same messages between the same two queues.
func (r *race) withinRabbitMQ(count int) (bridge, mover, shovel float64) {
	from, to := r.newName(r.rabbit), r.newName(r.rabbit)
	bridge = r.bridgeBetween(from, r.rabbit, to, count)
	var finish func()
	mover = r.measure(from, r.rabbit, to, count, func() { finish = startMover(r.b, r.host.URL, from, to, count) })
	finish()
	shovel = r.measure(from, r.rabbit, to, count, func() {
		inside := "amqp:///" + r.host.Name // it needs no socket
		r.host.Shovel(map[string]any{
			"ack-mode": "on-confirm", "src-prefetch-count": quorumPrefetch,
			"src-uri": inside, "src-queue": from, "src-predeclared": true,
			"dest-uri": inside, "dest-queue": to, "dest-predeclared": true,
		})
	})
	return bridge, mover, shovel
}

// measure times a backlog from its first arrivals to its last, and afterwards checks them all.
func (r *race) measure(queue string, to end, name string, count int, begin func()) float64 {
	t := r.b
	r.fill("/queue/"+queue, count)
	target := to.native(t, name)
	defer target.close(t)
	begin()
	first, start := awaitDepth(t, target, 1)
	if first > count/2 {
		t.Fatalf("%d of %d messages had crossed before the clock started; raise -messages", first, count)
	}
	_, stop := awaitDepth(t, target, count)
	if _, repeats := target.watch(t).await(t, count); repeats > 0 {
		t.Errorf("%d repeats with no fault", repeats)
	}
	log.Printf("%d messages crossed to %s in %v", count-first, to.title, stop.Sub(start).Round(time.Millisecond))
	return float64(count-first) / stop.Sub(start).Seconds()
}

func awaitDepth(t testing.TB, of target, least int) (depth int, at time.Time) {
	for deadline := time.Now().Add(2 * patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if depth = of.depth(t); depth >= least {
			return depth, time.Now()
		}
	}
	t.Fatalf("only %d messages of %d have crossed", depth, least)
	return 0, time.Time{}
}
