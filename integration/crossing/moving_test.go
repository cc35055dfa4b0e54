//go:build integration && linux

package crossing

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"jmsgate/integration/internal/peer"
	"jmsgate/integration/internal/rig"
)

// commandLine is jmsgate as a client of one server.
type commandLine struct {
	t           *testing.T
	binary, url string
}

func (c commandLine) run(args ...string) string {
	c.t.Helper()
	return execute(c.t, c.binary, append(args, "--url", c.url)...)
}

func (c commandLine) send(destination, body string, headers ...string) {
	c.t.Helper()
	c.run(append([]string{"send", destination, body, "-H", "persistent:true"}, flags(headers)...)...)
}

func (c commandLine) expect(destination string, bodies []string, headers ...string) {
	c.t.Helper()
	got := c.run(append([]string{"receive", destination, "--count", fmt.Sprint(len(bodies)), "--timeout", patience.String()}, flags(headers)...)...)
	if want := strings.Join(bodies, "\n") + "\n"; got != want {
		c.t.Errorf("%s has %q, and not %q", destination, got, want)
	}
}

// subscribe leaves a durable subscription behind.
func (c commandLine) subscribe(topic string, headers ...string) {
	c.t.Helper()
	c.run(append([]string{"receive", topic, "--timeout", "1ms"}, flags(headers)...)...)
}

func flags(headers []string) (args []string) {
	for _, h := range headers {
		args = append(args, "-H", h)
	}
	return args
}

// move follows docs/moving-live.md, and takes its configs from that page.
type move struct {
	t       *testing.T
	classic commandLine
	gateway *rig.Gateway
	// addresses turns those of the page into real ones.
	addresses *strings.Replacer
}

func (m move) configureAsUnder(heading string) {
	m.t.Helper()
	_, section, _ := strings.Cut(readFile(m.t, "../../docs", "moving-live.md"), heading+"\n")
	_, section, _ = strings.Cut(section, "```yaml\n")
	yaml, _, found := strings.Cut(section, "```")
	if !found {
		m.t.Fatalf("the page has no config under %q", heading)
	}
	m.gateway.Configure(rig.Listeners("dialect: classic") + "\n" + m.addresses.Replace(yaml))
	m.gateway.Restart()
}

func TestMovingLive(t *testing.T) {
	node := startClassic(t, peer.Options{Light: true, Schemes: []string{peer.AMQP}, Settings: []string{"schedulerSupport=true"}})
	classic, g := commandLine{t, rig.Build(t), node.URL(peer.STOMP)}, rig.Start(t, "", rig.Embedded)
	m := move{t, classic, g, strings.NewReplacer("amqp://old:5672", node.URL(peer.AMQP), "stomp://old:61613", node.URL(peer.STOMP))}
	m.queuesAndSchedules()
	m.cronJobs()
	m.durableSubscribers()
	m.wayBack()
}

func (m move) queuesAndSchedules() {
	m.classic.send("/queue/orders.new", "waiting")
	m.classic.send("/queue/orders.reminders", "scheduled", "AMQ_SCHEDULED_DELAY:2000", "AMQ_SCHEDULED_PERIOD:100", "AMQ_SCHEDULED_REPEAT:1")
	m.configureAsUnder("Queues")
	m.classic.send("/queue/orders.new", "live")
	m.classic.send("/queue/orders.later", "in a new queue")
	m.gateway.Subscribe("/queue/orders.new").Expect("waiting", "live")
	m.gateway.Subscribe("/queue/orders.later").Expect("in a new queue")
	reminders := m.gateway.Subscribe("/queue/orders.reminders")
	for _, due := range reminders.Expect("scheduled", "scheduled") {
		due.Lacks("AMQ_SCHEDULED_DELAY", "AMQ_SCHEDULED_PERIOD", "AMQ_SCHEDULED_REPEAT")
	}
}

// cronJobs lists two jobs, and removes one by its id.
func (m move) cronJobs() {
	const scheduler, yearly = "/topic/ActiveMQ.Scheduler.Management", "0 9 1 7 *"
	list := func(queue string, count int) (jobs []map[string]string) {
		m.classic.send(scheduler, "", "AMQ_SCHEDULER_ACTION:BROWSE", "reply-to:"+queue)
		for line := range strings.Lines(m.classic.run("receive", queue, "--json", "--count", fmt.Sprint(count), "--timeout", patience.String())) {
			var job struct{ Headers map[string]string }
			must(m.t, json.Unmarshal([]byte(line), &job))
			jobs = append(jobs, job.Headers)
		}
		return jobs
	}
	m.classic.send("/queue/orders.report", "first", "AMQ_SCHEDULED_CRON:"+yearly)
	m.classic.send("/queue/orders.report", "second", "AMQ_SCHEDULED_CRON:"+yearly)
	jobs := list("/queue/jobs", 2)
	m.gateway.Connect().Send(jobs[0]["original-destination"], "moved", "AMQ_SCHEDULED_CRON:"+jobs[0]["AMQ_SCHEDULED_CRON"])
	m.classic.send(scheduler, "", "AMQ_SCHEDULER_ACTION:REMOVE", "scheduledJobId:"+jobs[0]["scheduledJobId"])
	if left := list("/queue/jobs.left", 1)[0]; left["scheduledJobId"] != jobs[1]["scheduledJobId"] {
		m.t.Errorf("the first job is still %v", left)
	}
}

func (m move) durableSubscribers() {
	m.classic.subscribe("/topic/prices", "client-id:billing", "activemq.subscriptionName:prices", "selector:region = 'EU'")
	m.classic.send("/topic/prices", "missed", "region:EU")
	m.classic.send("/topic/prices", "unwanted", "region:US")
	m.configureAsUnder("Offline durable subscribers")
	m.classic.send("/topic/prices", "live", "region:EU")
	billing := m.gateway.Subscribe("/queue/billing.prices")
	billing.Expect("missed", "live")
	m.gateway.Connect().Send("/topic/prices", "from a moved publisher", "region:EU")
	billing.Expect("from a moved publisher")
}

func (m move) wayBack() {
	m.gateway.Configure("")
	m.gateway.Restart()
	c := m.gateway.Connect()
	c.Send("/queue/orders.returned", "waiting")
	c.Send("/queue/orders.returned", "scheduled", "AMQ_SCHEDULED_DELAY:2000")
	m.configureAsUnder("The way back")
	m.gateway.Connect().Send("/queue/billing.prices", "unread", "region:EU")
	m.classic.expect("/queue/orders.returned", []string{"waiting", "scheduled"})
	m.classic.expect("/queue/billing.prices", []string{"unread"})
}
