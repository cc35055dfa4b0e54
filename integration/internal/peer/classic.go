//go:build linux

package peer

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"jmsgate/integration/internal/conda"
)

const classicVersion = "6.3.3"

// Classic is ActiveMQ Classic, without its WebSocket module. A setting is a property of its BrokerService,
// such as "schedulerSupport=true", or of its default PolicyEntry, as in "policy.maxBrowsePageSize=1000".
var Classic = Broker{Name: "classic", install: installClassic, Launch: launchClassic}

var classicConnectors = map[string]string{
	STOMP: "stomp://%s?maximumConnections=2000&wireFormat.maxFrameSize=104857600",
	TLS:   "stomp+ssl://%s?maximumConnections=2000&wireFormat.maxFrameSize=104857600",
	AMQP:  "amqp://%s?maximumConnections=2000&wireFormat.maxFrameSize=104857600",
}

func classicFile(root, name string) string {
	return filepath.Join(root, "integration", "peers", "classic", name)
}

// classicHome is named for the list of jars and the launcher, so that a change to either counts.
func classicHome(root string) (string, error) {
	jars, jarsErr := os.ReadFile(classicFile(root, "pom.xml"))
	launcher, launcherErr := os.ReadFile(classicFile(root, "Classic.java"))
	sum := sha256.Sum256(append(jars, launcher...))
	return installed(root, fmt.Sprintf("activemq-%s-%x", classicVersion, sum[:4])), errors.Join(jarsErr, launcherErr)
}

func installClassic(ctx context.Context, root string) error {
	home, err := classicHome(root)
	if err != nil {
		return err
	}
	return conda.InstallOnce(home, func() error {
		err := maven(ctx, "--file", classicFile(root, "pom.xml"), "dependency:copy-dependencies",
			"-Dactivemq.version="+classicVersion, "-DoutputDirectory="+home)
		if err != nil {
			return err
		}
		return execute(ctx, nil, "javac", "-cp", filepath.Join(home, "*"), "-d", home, classicFile(root, "Classic.java"))
	})
}

func launchClassic(_ context.Context, n *Node) error {
	home, err := classicHome(n.root)
	if err != nil {
		return err
	}
	jvm := lightJVM
	if !n.Light {
		jvm, n.Details = []string{"-Xms64M", "-Xmx1G"}, "heap up to 1 GiB" // as the distribution sets it
	}
	args := slices.Concat(jvm, []string{"-cp", home + ":" + filepath.Join(home, "*"), "Classic"}, n.Settings)
	for _, scheme := range n.Schemes {
		if classicConnectors[scheme] == "" {
			return fmt.Errorf("it has no %s listener", scheme)
		}
		args = append(args, "connector="+fmt.Sprintf(classicConnectors[scheme], n.Address(scheme)))
	}
	return n.SpawnServer(nil, "java", args...)
}
