package rig

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/goleak"
)

// Backend is a kind of storage that the suites run on.
type Backend struct {
	// Name is also its name under backends: in bridge.yaml.
	Name string
	// Provide makes room for one gateway, and returns its entry under backends: in
	// bridge.yaml. Every start of that gateway gets the same entry. unique is a word
	// that no other case has, for a prefix on a shared broker.
	Provide func(t testing.TB, unique string) string
	// ForgetsNonPersistent says that such messages never survive a restart.
	ForgetsNonPersistent bool
	// LargestBody is in bytes, under the default limits.
	LargestBody int

	// members is 0 without a fleet.
	members int
}

// Embedded keeps messages in a temporary folder.
var Embedded = Backend{
	Name:                 "embedded",
	Provide:              func(t testing.TB, _ string) string { return fmt.Sprintf("{type: embedded, dir: %q}", t.TempDir()) },
	ForgetsNonPersistent: true,
	LargestBody:          64 << 20,
}

// With adds settings, such as "create: false", to the backend's entry.
func (b Backend) With(settings string) Backend {
	provide := b.Provide
	b.Provide = func(t testing.TB, unique string) string {
		return strings.TrimSuffix(provide(t, unique), "}") + ", " + settings + "}"
	}
	return b
}

// prefixOf gives each case its own installation on a shared broker.
func prefixOf(unique string) string { return "own-" + unique + "." }

// place puts a gateway on some backends, of which the first is the default.
func (g *Gateway) place(t testing.TB, backends []Backend) {
	g.Backend = backends[0]
	g.section = "\ndefault_backend: " + g.Backend.Name + "\nbackends:\n"
	for _, b := range backends {
		g.section += "  " + b.Name + ": " + b.Provide(t, g.word) + "\n"
	}
}

// Backends are those that Run uses.
func Backends() []Backend { return slices.Concat([]Backend{Embedded}, cheapBrokers(), added) }

var added []Backend

// Add has Run use some more backends. It is for a TestMain.
func Add(backends ...Backend) { added = append(added, backends...) }

// RunAtOnce sets the default of -parallel, for a TestMain whose cases mostly wait for brokers.
func RunAtOnce(cases int) {
	if err := flag.Set("test.parallel", strconv.Itoa(max(cases, runtime.GOMAXPROCS(0)))); err != nil {
		panic(err)
	}
}

// Main is the TestMain of a package that uses brokers. It also looks for leaked goroutines.
func Main(m *testing.M, known ...goleak.Option) { goleak.VerifyTestMain(withBrokers{m}, known...) }

type withBrokers struct{ *testing.M }

func (m withBrokers) Run() int {
	defer stopBrokers()
	return m.M.Run()
}
