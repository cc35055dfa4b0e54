//go:build integration && linux

package crossing

import (
	"cmp"
	"fmt"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/integration/internal/kafkanode"
	"jmsgate/integration/internal/peer"
	"jmsgate/integration/internal/rig"
)

const (
	smallSize = 40_000
	// shortestCrossing keeps a small backlog from being gone before its last fault.
	shortestCrossing = 4 * time.Second
)

// crossing is one bridge, with all that can fail under it.
type crossing struct {
	gateway *rig.Process
	count   int
	// from, to and targetBackend are as in bridge.yaml.
	from, to, targetBackend string
	source                  func() *stream
	target                  target
	// links begin with the target's.
	links []link
	// remote says that the source is another broker, which holds a lost connection's messages until it sees the loss.
	remote bool
}

// kafkaWay is the address of Kafka for the test, and a link to it for the gateway.
type kafkaWay struct {
	direct string
	link   link
}

func TestBacklogsCrossThroughKillsAndCuts(t *testing.T) {
	routes := []struct {
		name  string
		build func(*testing.T, kafkaWay) crossing
	}{
		{"RabbitMQ to Kafka", rabbitMQToKafka}, {"Kafka to RabbitMQ", kafkaToRabbitMQ},
		{"embedded to Kafka", embeddedToKafka}, {"ActiveMQ to Kafka", activeMQToKafka},
	}
	// All at once whatever -parallel says, since each mostly waits for a takeover.
	var running sync.WaitGroup
	for i, kafka := range startKafkaBehindLinks(t, len(routes)) {
		running.Go(func() { t.Run(routes[i].name, func(t *testing.T) { routes[i].build(t, kafka).run(t) }) })
	}
	running.Wait()
}

func startKafkaBehindLinks(t *testing.T, count int) []kafkaWay {
	ways, options := make([]kafkaWay, count), kafkanode.Options{}
	for i := range ways {
		ways[i].link = newLink(t)
		options.Proxies = append(options.Proxies, ways[i].link.Listen)
	}
	node, err := kafkanode.Start(t.Context(), options)
	must(t, err)
	t.Cleanup(func() { must(t, node.Stop()) })
	for i := range ways {
		ways[i].direct = node.Address
		ways[i].link.leadTo(t, node.Upstreams[i])
		expectNoWayRound(t, ways[i].link)
	}
	return ways
}

// A Kafka client goes on to whatever address the broker gives it.
func expectNoWayRound(t *testing.T, l link) {
	admin, err := kadm.NewOptClient(kgo.SeedBrokers(l.Listen))
	must(t, err)
	defer admin.Close()
	brokers, err := admin.ListBrokers(t.Context())
	must(t, err)
	if len(brokers) != 1 || fmt.Sprint(brokers[0].Host, ":", brokers[0].Port) != l.Listen {
		t.Fatalf("Kafka sends the clients of %s to %v", l.Listen, brokers)
	}
}

// newCrossing starts a gateway with no bridge yet. Its source is a queue of the first backend.
func newCrossing(t *testing.T, from, to rig.Backend) crossing {
	g := rig.StartProcess(t, "", from, to)
	return crossing{
		gateway: g, count: cmp.Or(*size, smallSize), from: "/queue/@.in", targetBackend: to.Name,
		source: func() *stream { return openStream(t, g.Socket(), g.Queue("in")) },
	}
}

func toKafka(t *testing.T, from rig.Backend, kafka kafkaWay) crossing {
	c := newCrossing(t, from, rig.KafkaAt(kafka.link.Listen))
	c.to, c.target, c.links = "/topic/@.out", newKafkaTopic(t, kafka.direct, c.gateway.Name("out")), []link{kafka.link}
	return c
}

func embeddedToKafka(t *testing.T, kafka kafkaWay) crossing { return toKafka(t, rig.Embedded, kafka) }

func rabbitMQToKafka(t *testing.T, kafka kafkaWay) crossing {
	rabbit, url := linkTo(t, rig.RabbitMQHost(t).URL)
	c := toKafka(t, rig.RabbitMQAt(url), kafka)
	c.links = append(c.links, rabbit)
	return c
}

func kafkaToRabbitMQ(t *testing.T, kafka kafkaWay) crossing {
	direct := rig.RabbitMQHost(t).URL
	rabbit, url := linkTo(t, direct)
	c := newCrossing(t, rig.KafkaAt(kafka.link.Listen), rig.RabbitMQAt(url))
	c.to, c.target, c.links = "/queue/@.out", newQuorumQueue(t, direct, c.gateway.Name("out")), []link{rabbit, kafka.link}
	return c
}

func activeMQToKafka(t *testing.T, kafka kafkaWay) crossing {
	classic := startClassic(t, peer.Options{Light: true})
	activeMQ, url := linkTo(t, classic.URL(peer.STOMP))
	c := toKafka(t, rig.Embedded, kafka)
	c.count, c.links = max(c.count/10, smallSize), append(c.links, activeMQ)
	c.from, c.remote = fmt.Sprintf("{url: %q, destination: /queue/in}", url), true
	c.source = func() *stream {
		socket, err := net.Dial("tcp", classic.Address(peer.STOMP))
		must(t, err)
		s := openStream(t, socket, "/queue/in")
		s.transacted = true
		return s
	}
	return c
}

func bridgeConfig(from, to, targetBackend string) string {
	return fmt.Sprintf("destinations: [{match: %s, backend: %s}]\nbridges: [{name: b, from: %s, to: %[1]s}]", to, targetBackend, from)
}

func (c crossing) run(t *testing.T) {
	defer c.target.close(t)
	c.source().send(0, c.count)
	c.links[0].throttle(t, c.count*bodySize/int(shortestCrossing.Seconds()))
	arrivals := c.target.watch(t)
	c.gateway.Configure(bridgeConfig(c.from, c.to, c.targetBackend))
	c.gateway.Restart()

	start := time.Now()
	faults, kills := c.faults(t)
	for i, strike := range faults {
		// The last part is left as a margin.
		arrived, _ := arrivals.await(t, c.count*(i+1)/(len(faults)+3))
		if arrived == c.count {
			t.Fatalf("all had crossed before fault %d; raise -messages", i+1)
		}
		t.Logf("fault %d after %d messages, at %v", i+1, arrived, time.Since(start).Round(time.Second/10))
		strike()
	}
	arrivals.await(t, c.count)
	// One more, behind which no repeat can hide.
	c.source().send(c.count, c.count+1)
	_, repeats := arrivals.await(t, c.count+1)
	t.Logf("%d messages crossed in order through %d kills and %d cuts in %v, with %d repeats",
		c.count, kills, len(faults)-kills, time.Since(start).Round(time.Second), repeats)
}

// faults come in rounds of a kill and a cut of each link. A large backlog has room for more rounds.
func (c crossing) faults(t *testing.T) (faults []func(), kills int) {
	for kills < min(1+c.count/50_000, 3) {
		kills++
		faults = append(faults, func() {
			c.gateway.Kill()
			c.gateway.Start()
		})
		for _, l := range c.links {
			faults = append(faults, func() { l.cut(t) })
		}
		if c.remote {
			faults = append(faults, func() { c.links[1].cutOneSide(t) })
		}
	}
	return faults, kills
}
