//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
)

const artemisVersion = "2.40.0"

func artemisHome(f folders) string { return f.installed("artemis-" + artemisVersion) }

func installArtemis(ctx context.Context, f folders) error {
	if err := installConda(ctx, f.installed("libaio"), "libaio"); err != nil {
		log.Printf("Artemis will use the system's libaio if there is one, else NIO: %v", err)
	}
	home := artemisHome(f)
	return installOnce(home, func() error {
		artifact := "org.apache.activemq:apache-artemis:" + artemisVersion + ":tar.gz:bin"
		if err := maven(ctx, "dependency:copy", "-Dartifact="+artifact, "-DoutputDirectory="+home); err != nil {
			return err
		}
		archive := filepath.Join(home, "apache-artemis-"+artemisVersion+"-bin.tar.gz")
		return execute(ctx, nil, "tar", "-xzf", archive, "-C", home, "--strip-components=1")
	})
}

// startArtemis lets Artemis make its own instance, which picks libaio where that
// works and tunes the journal to the disk.
func startArtemis(ctx context.Context, in *instance) error {
	env := []string{"LD_LIBRARY_PATH=" + filepath.Join(in.plan.folders.installed("libaio"), "lib")}
	err := execute(ctx, env, filepath.Join(artemisHome(in.plan.folders), "bin", "artemis"), "create", in.path("broker"),
		"--silent", "--no-web", "--host", "127.0.0.1", "--allow-anonymous", "--user", "bench", "--password", "bench")
	if err != nil {
		return err
	}
	if err := configureArtemis(in); err != nil {
		return err
	}
	return in.spawnServer(env, in.path("broker", "bin", "artemis"), "run")
}

var (
	artemisAcceptors = regexp.MustCompile(`(?s)<acceptors>.*</acceptors>`)
	artemisJournal   = regexp.MustCompile(`<journal-type>(\w+)</journal-type>`)
)

// artemisAcceptor is the shipped STOMP acceptor with prefixes. Without them every
// destination is a topic.
const artemisAcceptor = `<acceptors><acceptor name="stomp">tcp://127.0.0.1:%s?protocols=STOMP;useEpoll=true;` +
	`tcpSendBufferSize=1048576;tcpReceiveBufferSize=1048576;anycastPrefix=/queue/;multicastPrefix=/topic/` +
	`</acceptor></acceptors>`

func configureArtemis(in *instance) error {
	path := in.path("broker", "etc", "broker.xml")
	config, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	journal := artemisJournal.FindSubmatch(config)
	if journal == nil || !artemisAcceptors.Match(config) {
		return fmt.Errorf("%s has no journal type or no acceptors", path)
	}
	in.details = fmt.Sprintf("journal type %s, heap up to 2 GiB", journal[1])
	return os.WriteFile(path, artemisAcceptors.ReplaceAllLiteral(config, fmt.Appendf(nil, artemisAcceptor, in.port)), 0o644)
}
