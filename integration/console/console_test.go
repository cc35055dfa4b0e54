//go:build integration

// Package console tests the web console in Chromium, which integration/clients/install.sh
// installs. The cases are the *.test.js files, and each starts gateways of its own.
package console

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"jmsgate/integration/internal/rig"
)

func TestConsole(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("run integration/clients/install.sh as root: %v", err)
	}
	source, err := filepath.Abs("../../gateway/admin/console")
	if err != nil {
		t.Fatal(err)
	}
	// A copy keeps node_modules out of the tree.
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(".")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("JMSGATE", rig.Build(t))
	t.Chdir(dir)
	run(t, "npm", "ci", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund")

	t.Run("types", func(t *testing.T) { run(t, "node_modules/.bin/tsc", "--project", source) })
	t.Run("browser", func(t *testing.T) {
		t.Setenv("CHROMIUM", chromium)
		run(t, "node", "--test", "--test-concurrency=2", "--test-timeout=300000", "--test-reporter=spec")
	})
}

func run(t *testing.T, name string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), name, args...)
	command.Stdout, command.Stderr = t.Output(), t.Output()
	if err := command.Run(); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
}
