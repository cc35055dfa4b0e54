//go:build integration

package brokers

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"jmsgate/integration/internal/kafkanode"
	"jmsgate/integration/internal/rig"
)

const lockedConfig = `
declare:
  - /queue/@.in
  - /queue/@.out
  - {topic: /topic/@.news, subscription: s}
`

// command runs jmsgate on a config, and returns all that it printed.
func command(t *testing.T, binary, yaml string, args ...string) (string, error) {
	file := filepath.Join(t.TempDir(), "bridge.yaml")
	must(t, os.WriteFile(file, []byte(yaml), 0o600))
	output, err := exec.CommandContext(t.Context(), binary, append(args, "--config", file)...).CombinedOutput()
	return string(output), err
}

func TestARestrictedRabbitMQUserNeedsOnlyWhatProvisionPrints(t *testing.T) {
	t.Parallel()
	host := rig.RabbitMQHost(t)
	g := rig.Prepare(t, lockedConfig, rig.RabbitMQAt(host.URL).With("create: false"))
	binary, administrator := rig.Build(t), g.YAML()
	needs, err := command(t, binary, administrator, "provision", "--print")
	must(t, err)
	g.Replace(host.URL, host.UserFor(needs))
	runLockedDown(t, binary, g, administrator)
}

func TestALockedDownKafkaNeedsOnlyWhatProvisionPrints(t *testing.T) {
	t.Parallel()
	node := startKafka(t, kafkanode.Options{Locked: true})
	g := rig.Prepare(t, lockedConfig, rig.KafkaAt(node.Address).With("create: false"))
	binary, administrator := rig.Build(t), g.YAML()
	g.Replace(node.Address+`"]`, fmt.Sprintf(`%s"], tls: {ca: %q}, sasl: {mechanism: PLAIN, username: %s, password: %s}`,
		node.LockedAddress, node.CAFile, kafkanode.User, kafkanode.Password))
	needs, err := command(t, binary, g.YAML(), "provision", "--print")
	must(t, err)
	must(t, node.Grant(t.Context(), needs))
	runLockedDown(t, binary, g, administrator)
}

// runLockedDown takes a gateway whose user can create and alter nothing. administrator
// is the same config with a login that can.
func runLockedDown(t *testing.T, binary string, g *rig.Gateway, administrator string) {
	output, err := command(t, binary, g.YAML(), "check")
	for _, missing := range []string{g.Name("in"), g.Name("out"), "DLQ." + g.Name("in"), "delay.262144s"} {
		if err == nil || !strings.Contains(output, missing) {
			t.Errorf("check should fail and name %s, and gave %v: %s", missing, err, output)
		}
	}
	if output, err := command(t, binary, g.YAML(), "provision"); err == nil {
		t.Fatalf("the user is not locked down, since it could provision: %s", output)
	}
	if output, err := command(t, binary, administrator, "provision"); err != nil {
		t.Fatalf("provision: %v: %s", err, output)
	}
	if output, err := command(t, binary, g.YAML(), "check"); err != nil {
		t.Fatalf("check after provision: %v: %s", err, output)
	}
	g.Start()
	useEveryFeature(g)
	g.Stop() // while its user still exists
}

func useEveryFeature(g *rig.Gateway) {
	in, out, news := g.Queue("in"), g.Queue("out"), g.Topic("news")
	live, worker := g.Subscribe(news), g.Subscribe(in, individual, "selector:amount > 5")
	worker.Send(in, "small", "amount:3")
	worker.Send(in, "order", "amount:12")
	worker.Send(in, "poison", "amount:20", "delivery-delay:1200")
	got, tx := worker.Expect("order", "poison"), worker.Begin()
	got[0].Ack(tx)
	worker.Send(out, "result", tx)
	worker.Send(news, "done", tx)
	worker.Do("COMMIT", tx)
	live.Take("done")
	got[1].Nack()
	worker.Take("poison#2")

	g.Connect().ExpectRefusal(g.Name("unprovisioned"), "SEND", "destination:"+g.Queue("unprovisioned"))
	worker.Send(out, "undisturbed")
	g.Restart()
	g.Subscribe(in, individual, "selector:amount > 5").Take("poison#3").Nack("requeue:false")
	g.ExpectQueue(g.DeadLetters("in"), "poison")
	g.ExpectQueue(in, "small")
	g.ExpectQueue(out, "result", "undisturbed")
	g.Subscribe(news, durable...).ExpectOnly("done")
}
