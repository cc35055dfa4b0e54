//go:build linux

package kafkanode

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"jmsgate/integration/internal/conda"
)

// Version is the release of Kafka.
const Version = "4.1.1"

// install fetches the broker's jars, unless they are there, and returns the class path.
func install(ctx context.Context) (string, error) {
	module, err := exec.CommandContext(ctx, "go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("finding the repository: %w", err)
	}
	root := filepath.Dir(strings.TrimSpace(string(module)))
	home := filepath.Join(root, ".cache", "brokers", "kafka-"+Version)
	return filepath.Join(home, "*"), conda.InstallOnce(home, func() error {
		return run(ctx, "mvn", "--batch-mode", "--quiet", "--file", filepath.Join(root, "integration", "internal", "kafkanode", "pom.xml"),
			"dependency:copy-dependencies", "-Dkafka.version="+Version, "-DoutputDirectory="+home)
	})
}

func run(ctx context.Context, program string, args ...string) error {
	if output, err := exec.CommandContext(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}
