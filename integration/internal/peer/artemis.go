//go:build linux

package peer

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"jmsgate/integration/internal/conda"
)

const artemisVersion = "2.40.0"

// Artemis is ActiveMQ Artemis. A setting is a line of broker.properties, such as
// "addressSettings.#.maxDeliveryAttempts=3". Its STOMP listeners have the prefixes
// /queue/ and /topic/, without which every destination is a topic.
var Artemis = Broker{Name: "artemis", install: installArtemis, Launch: launchArtemis}

const (
	artemisTCP   = "tcp://%s?useEpoll=true;tcpSendBufferSize=1048576;tcpReceiveBufferSize=1048576;"
	artemisSTOMP = artemisTCP + "protocols=STOMP;anycastPrefix=/queue/;multicastPrefix=/topic/"
)

// artemisAcceptors have the settings of the shipped ones. One for STOMP also takes WebSocket.
var artemisAcceptors = map[string]string{
	STOMP:     artemisSTOMP,
	WebSocket: artemisSTOMP,
	TLS:       artemisSTOMP + ";sslEnabled=true;keyStoreType=PEM;keyStorePath=keystore.pem",
	AMQP:      artemisTCP + "protocols=AMQP;amqpCredits=1000;amqpLowCredits=300;amqpMinLargeMessageSize=102400;amqpDuplicateDetection=true",
}

func artemisHome(root string) string { return installed(root, "artemis-"+artemisVersion) }

func installArtemis(ctx context.Context, root string) error {
	if err := conda.Install(ctx, installed(root, "libaio"), "libaio"); err != nil {
		log.Printf("Artemis will use the system's libaio if there is one, else NIO: %v", err)
	}
	home := artemisHome(root)
	return conda.InstallOnce(home, func() error {
		artifact := "org.apache.activemq:apache-artemis:" + artemisVersion + ":tar.gz:bin"
		if err := maven(ctx, "dependency:copy", "-Dartifact="+artifact, "-DoutputDirectory="+home); err != nil {
			return err
		}
		archive := filepath.Join(home, "apache-artemis-"+artemisVersion+"-bin.tar.gz")
		return execute(ctx, nil, "tar", "-xzf", archive, "-C", home, "--strip-components=1")
	})
}

// launchArtemis lets Artemis make its own instance, which picks libaio where that
// works and tunes the journal to the disk.
func launchArtemis(ctx context.Context, n *Node) error {
	env := []string{"LD_LIBRARY_PATH=" + filepath.Join(installed(n.root, "libaio"), "lib")}
	create := []string{
		"create", n.Path("broker"), "--silent", "--no-web", "--host", "127.0.0.1",
		"--allow-anonymous", "--user", "guest", "--password", "guest",
	}
	if n.Light {
		env = append(env, "JAVA_ARGS="+strings.Join(lightJVM, " "))
		create = append(create, "--no-autotune")
	}
	if err := execute(ctx, env, filepath.Join(artemisHome(n.root), "bin", "artemis"), create...); err != nil {
		return err
	}
	cert, certErr := os.ReadFile(n.CertFile)
	key, keyErr := os.ReadFile(n.KeyFile)
	err := errors.Join(certErr, keyErr, configureArtemis(n),
		os.WriteFile(n.Path("keystore.pem"), append(key, cert...), 0o600),
		os.WriteFile(n.Path("broker", "etc", "broker.properties"), []byte(strings.Join(n.Settings, "\n")), 0o600))
	if err != nil {
		return err
	}
	return n.SpawnServer(env, n.Path("broker", "bin", "artemis"), "run")
}

var (
	acceptorsElement = regexp.MustCompile(`(?s)<acceptors>.*</acceptors>`)
	journalElement   = regexp.MustCompile(`<journal-type>(\w+)</journal-type>`)
)

func configureArtemis(n *Node) error {
	path := n.Path("broker", "etc", "broker.xml")
	config, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	journal := journalElement.FindSubmatch(config)
	if journal == nil || !acceptorsElement.Match(config) {
		return fmt.Errorf("%s has no journal type or no acceptors", path)
	}
	n.Details = fmt.Sprintf("journal type %s, heap up to 2 GiB", journal[1])
	acceptors := "<acceptors>"
	for _, scheme := range n.Schemes {
		acceptors += fmt.Sprintf("<acceptor name=%q>"+artemisAcceptors[scheme]+"</acceptor>", scheme, n.Address(scheme))
	}
	return os.WriteFile(path, acceptorsElement.ReplaceAllLiteral(config, []byte(acceptors+"</acceptors>")), 0o644)
}
