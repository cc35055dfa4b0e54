// Package qpid installs Apache Qpid JMS, and compiles Java programs against it.
// Its callers work in the folder integration/jms.
package qpid

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"jmsgate/integration/internal/conda"
)

// Client is a release of Qpid JMS.
type Client struct {
	// API is the root of the JMS package: jakarta or javax.
	API     string
	Version string
}

// The two lines of Qpid JMS.
var (
	Jakarta = Client{API: "jakarta", Version: "2.10.0"}
	Javax   = Client{API: "javax", Version: "1.15.0"}
)

// QuickJVM are flags that trade speed for a quick start and little memory.
var QuickJVM = []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"}

// Cache is the path of something that is installed once.
func Cache(name string) (string, error) { return filepath.Abs(filepath.Join("../../.cache/jms", name)) }

// Compile builds the sources in a folder into out, and returns their class path.
// They are written for jakarta.jms; for javax.jms only that name is changed.
func (c Client) Compile(ctx context.Context, folder, out string) (string, error) {
	jars, err := c.install(ctx)
	if err != nil {
		return "", err
	}
	sources, err := filepath.Glob(filepath.Join(folder, "*.java"))
	if err != nil {
		return "", err
	}
	args := []string{"-encoding", "UTF-8", "-proc:none", "-cp", jars, "-d", out}
	for _, source := range sources {
		text, err := os.ReadFile(source)
		if err != nil {
			return "", err
		}
		copied := filepath.Join(out, filepath.Base(source))
		if err := os.WriteFile(copied, bytes.ReplaceAll(text, []byte("jakarta.jms"), []byte(c.API+".jms")), 0o600); err != nil {
			return "", err
		}
		args = append(args, copied)
	}
	for _, flag := range QuickJVM {
		args = append(args, "-J"+flag)
	}
	return out + string(os.PathListSeparator) + jars, Execute(ctx, "javac", args...)
}

// install fetches the jars into a folder named for their list, so that a change to it counts.
func (c Client) install(ctx context.Context) (string, error) {
	pom, err := os.ReadFile("pom.xml")
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(pom)
	home, err := Cache(fmt.Sprintf("qpid-%s-%x", c.Version, sum[:4]))
	if err != nil {
		return "", err
	}
	return filepath.Join(home, "*"), conda.InstallOnce(home, func() error {
		return Maven(ctx, "dependency:copy-dependencies", "-Dqpid.version="+c.Version, "-DoutputDirectory="+home)
	})
}

// Maven runs mvn quietly.
func Maven(ctx context.Context, args ...string) error {
	return Execute(ctx, "mvn", slices.Concat([]string{"--batch-mode", "--quiet"}, args)...)
}

// Execute runs a program to its end, and shows its output only if it fails.
func Execute(ctx context.Context, program string, args ...string) error {
	if output, err := exec.CommandContext(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}
