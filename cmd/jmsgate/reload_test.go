//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"jmsgate/gateway/stomp/client"
)

func TestHangUpReloadsAndABadFileChangesNothing(t *testing.T) {
	serve := exec.CommandContext(t.Context(), "jmsgate", "serve", "--listen", "stomp://127.0.0.1:0")
	serve.Dir = t.TempDir()
	file := filepath.Join(serve.Dir, "bridge.yaml")
	write := func(text string) { check(t, os.WriteFile(file, []byte(text), 0o600)) }
	write("users: [{name: old, password: p}]")
	stderr, err := serve.StderrPipe()
	check(t, err)
	check(t, serve.Start())
	log := bufio.NewScanner(stderr)
	await := func(words string) (rest string) {
		t.Helper()
		for log.Scan() {
			if _, rest, found := strings.Cut(log.Text(), words); found {
				return rest
			}
		}
		t.Fatalf("the log ended without %q", words)
		return ""
	}
	url := await("msg=listening url=")
	await("msg=ready")
	reload := func(logged, admitted string) {
		t.Helper()
		check(t, serve.Process.Signal(syscall.SIGHUP))
		if line := await("reload"); !strings.Contains(line, logged) {
			t.Errorf("want %q in the log, got %q", logged, line)
		}
		for _, name := range []string{"old", "new"} {
			conn, err := client.Dial(t.Context(), url, client.Options{Login: name, Passcode: "p"})
			if (err == nil) != (name == admitted) {
				t.Errorf("after %q, the user %s got %v", logged, name, err)
			}
			if err == nil {
				check(t, conn.Disconnect(t.Context()))
			}
		}
	}

	write("users: [{name: new, password: p, sned: []}]")
	reload("bridge.yaml:1: users[0].sned", "old")
	write("users: [{name: new, password: p}]\nlimits: {memory: 1GiB}")
	reload("a restart is needed to change limits", "old")
	write("")
	reload("has lost its users", "old")
	check(t, os.Remove(file))
	reload("cannot read the config", "old")
	write("users: [{name: new, password: p}]")
	reload("config=bridge.yaml changed=users", "new")
	check(t, serve.Process.Signal(syscall.SIGTERM))
	expectExit(t, serve, 0)
}
