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
  - /queue/@.plain
  - /queue/@.picked
  - /queue/@.later
  - /queue/@.failing
  - /queue/@.once
  - /queue/@.in
  - /queue/@.out
  - /topic/@.live
  - {topic: /topic/@.news, subscription: s}
  - {topic: /topic/@.results, subscription: r}
destinations:
  - {match: /queue/@.failing, max_deliveries: 2}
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
	useEveryFeature(t, g)
	g.Stop() // while its user still exists
}
