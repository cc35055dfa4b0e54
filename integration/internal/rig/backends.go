package rig

import (
	"fmt"
	"testing"
)

// Backend is a kind of storage that the suites run on.
type Backend struct {
	Name string
	// Provide makes room for one gateway, and returns its entry under backends: in
	// bridge.yaml. Every start of that gateway gets the same entry. unique is a word
	// that no other case has, for a prefix on a shared broker.
	Provide func(t testing.TB, unique string) string
	// ForgetsNonPersistent says that such messages never survive a restart.
	ForgetsNonPersistent bool
	// LargestBody is in bytes, under the default limits.
	LargestBody int
}

// Embedded keeps messages in a temporary folder.
var Embedded = Backend{
	Name:                 "embedded",
	Provide:              func(t testing.TB, _ string) string { return fmt.Sprintf("{type: embedded, dir: %q}", t.TempDir()) },
	ForgetsNonPersistent: true,
	LargestBody:          64 << 20,
}

// Backends are those that Run uses. This is the one place to add another.
func Backends() []Backend { return []Backend{Embedded} }

// section is the part of a config that puts a gateway on this backend and on a free port.
func (b Backend) section(t testing.TB, unique string) string {
	return "\nlisteners: [stomp://127.0.0.1:0]\nbackends:\n  main: " + b.Provide(t, unique) + "\n"
}
