//go:build integration && linux

package jms

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"jmsgate/integration/internal/rig"
	"jmsgate/integration/jms/internal/qpid"
)

// TestExample does what the README of examples/jms-orders says, in a copy of it.
func TestExample(t *testing.T) {
	example := t.TempDir()
	if err := os.CopyFS(example, os.DirFS("../../examples/jms-orders")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("MAVEN_OPTS", os.Getenv("MAVEN_OPTS")+" "+strings.Join(qpid.QuickJVM, " "))
	if err := qpid.Maven(t.Context(), "--file", example, "clean", "package"); err != nil {
		t.Fatal(err)
	}
	config, err := os.ReadFile(filepath.Join(example, "bridge.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("JAVA_TOOL_OPTIONS", strings.Join(qpid.QuickJVM, " "))
	for _, backend := range rig.Backends() {
		t.Run(backend.Name, func(t *testing.T) {
			amqp := "amqp://127.0.0.1:" + freePort(t)
			g := rig.Start(t, fmt.Sprintf("%slisteners: [stomp://127.0.0.1:0, %s]\n", config, amqp), backend)
			t.Setenv("JMSGATE_AMQP_URL", amqp)
			for _, program := range []string{"orders.PlainOrders", "orders.SpringOrders"} {
				if err := qpid.Execute(t.Context(), "java", "-cp", example+"/app/target/classes:"+example+"/app/target/lib/*", program); err != nil {
					t.Error(err)
				}
			}
			if *all || backend.Name == rig.Embedded.Name {
				tryBean(t, g, example)
			}
		})
	}
}

// tryBean shows that the bean is on the declared subscription, since it gets what that collected before.
func tryBean(t *testing.T, g *rig.Gateway, example string) {
	g.Patience = 3 * time.Minute
	client := g.Connect()
	invoices := client.Subscribe("/queue/orders.invoices")
	client.Send("/topic/orders.placed", "socks")
	startWildFly(t, example)
	invoices.Expect("invoice for socks")
	client.Send("/topic/orders.placed", "not text", "content-type:application/octet-stream")
	client.Subscribe("/queue/orders.unbilled").Expect("not text")
}

func startWildFly(t *testing.T, example string) {
	server := exec.Command(example+"/mdb/run.sh", "-Djboss.http.port=0", "-Djboss.https.port=0", "-Djboss.management.http.port=0")
	var output strings.Builder
	server.Stdout, server.Stderr = &output, &output
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-server.Process.Pid, syscall.SIGTERM) // its log says whether it had ended
		defer time.AfterFunc(time.Minute, func() { _ = syscall.Kill(-server.Process.Pid, syscall.SIGKILL) }).Stop()
		_ = server.Wait()
		if t.Failed() {
			t.Log(output.String())
		}
	})
}
