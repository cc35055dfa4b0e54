//go:build integration && linux

package crossing

import (
	"crypto/rand"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"jmsgate/gateway"
	"jmsgate/gateway/config"
	"jmsgate/integration/internal/rig"
)

// TestTheMixedExample does what its README says, in a copy, and expects the output that the README shows.
func TestTheMixedExample(t *testing.T) {
	word := "t" + strings.ToLower(rand.Text()[:10])
	rig.Kafka.Provide(t, word) // which deletes the topics with that word afterwards
	example := copyExample(t, strings.NewReplacer("audit.orders", "audit."+word, "jmsgate-mixed", word, "auditors", word))
	t.Setenv("JMSGATE_KAFKA", rig.KafkaAddress(t))
	t.Setenv("JMSGATE_RABBITMQ", rig.RabbitMQHost(t).URL)
	t.Setenv("SHOP_PASSWORD", "example")
	t.Setenv("JAVA_TOOL_OPTIONS", os.Getenv("JAVA_TOOL_OPTIONS")+" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC")

	yaml := readFile(t, example, "bridge.yaml") + "listeners: [stomp://127.0.0.1:0, amqp://127.0.0.1:0]\n"
	cfg, err := config.Parse("bridge.yaml", []byte(yaml))
	must(t, err)
	g, err := gateway.Start(cfg, slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})))
	must(t, err)
	defer func() { must(t, g.Close()) }()
	t.Setenv("JMSGATE_URL", "stomp://"+g.Listeners()[0].Address.String())
	t.Setenv("JMSGATE_AMQP_URL", "amqp://"+g.Listeners()[1].Address.String())

	execute(t, filepath.Join(example, "install.sh"))
	if output := execute(t, filepath.Join(example, "run.sh")); !strings.Contains(readFile(t, example, "README.md"), "```text\n"+output+"```") {
		t.Errorf("the README shows other output than:\n%s", output)
	}
}

// copyExample renames what would clash on a shared Kafka.
func copyExample(t *testing.T, names *strings.Replacer) string {
	const original = "../../examples/mixed"
	copied := t.TempDir()
	files, err := os.ReadDir(original)
	must(t, err)
	for _, file := range files {
		if !file.IsDir() {
			must(t, os.WriteFile(filepath.Join(copied, file.Name()), []byte(names.Replace(readFile(t, original, file.Name()))), 0o700))
		}
	}
	return copied
}

func readFile(t *testing.T, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return string(text)
}

func execute(t *testing.T, program string, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", program, err, output, &complaints)
	}
	return string(output)
}
