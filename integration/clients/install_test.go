//go:build integration

package clients

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"jmsgate/integration/internal/conda"
)

// An installation returns its folder, and fills it on first use.
type installation func(t *testing.T) string

var (
	stompPy      = pythonEnvironment("python/stomp_py.requirements.txt")
	proton       = pythonEnvironment("python/proton.requirements.txt")
	nodePackages = install("node/package-lock.json", func(dir string) [][]string {
		return [][]string{
			{"cp", "node/package.json", "node/package-lock.json", dir},
			{"npm", "ci", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund"},
		}
	})
	springJars = install("spring/pom.xml", func(dir string) [][]string {
		return [][]string{{"mvn", "--batch-mode", "--quiet", "--file", "spring/pom.xml", "dependency:copy-dependencies", "-DoutputDirectory=" + dir}}
	})
)

func pythonEnvironment(requirements string) installation {
	return install(requirements, func(dir string) [][]string {
		return [][]string{
			{"python3", "-m", "venv", dir},
			{filepath.Join(dir, "bin", "pip"), "install", "--quiet", "--disable-pip-version-check", "--requirement", requirements},
		}
	})
}

// install names the folder after the content of the manifest, so that new versions get a new one.
func install(manifest string, commands func(dir string) [][]string) installation {
	once := sync.OnceValues(func() (string, error) {
		pins, err := os.ReadFile(manifest)
		if err != nil {
			return "", err
		}
		dir, err := filepath.Abs(fmt.Sprintf("../../.cache/clients/%s-%.6x", filepath.Dir(manifest), sha256.Sum256(pins)))
		if err != nil {
			return "", err
		}
		return dir, conda.InstallOnce(dir, func() error { return runAll(append([][]string{{"mkdir", "-p", dir}}, commands(dir)...)...) })
	})
	return func(t *testing.T) string {
		t.Helper()
		dir, err := once()
		must(t, err)
		return dir
	}
}

func runAll(commands ...[]string) error {
	for _, words := range commands {
		if output, err := exec.Command(words[0], words[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%q: %w\n%s", words, err, output)
		}
	}
	return nil
}

// needDebianPackage runs a command that works only if the package is there.
func needDebianPackage(t *testing.T, probe ...string) {
	t.Helper()
	if err := runAll(probe); err != nil {
		t.Fatalf("this client is missing; run integration/clients/install.sh as root\n%v", err)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
