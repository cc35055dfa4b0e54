//go:build integration

package packages

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func TestReleaseBinaryServes(t *testing.T) {
	console, source, dist := copyConsole(t), clone(t), t.TempDir()
	run(t, source, []string{"DIST=" + dist, "VERSION=9.8.7"}, "deploy/release.sh", "linux/"+runtime.GOARCH)
	check(t, os.RemoveAll(source))

	name := "jmsgate-9.8.7-linux-" + runtime.GOARCH
	binary := filepath.Join(dist, name)
	content := read(t, binary)
	if got, want := string(read(t, filepath.Join(dist, "SHA256SUMS"))), fmt.Sprintf("%x  %s\n", sha256.Sum256(content), name); got != want {
		t.Errorf("SHA256SUMS is %q, want %q", got, want)
	}
	program, err := elf.NewFile(bytes.NewReader(content))
	check(t, err)
	if program.Section(".interp") != nil {
		t.Error("the binary is linked dynamically")
	}
	if got := run(t, dist, nil, binary, "version"); !strings.HasPrefix(got, "jmsgate 9.8.7 ") {
		t.Errorf("its version is %q", got)
	}
	checkServes(t, binary, console)
}

func TestSourceInAClone(t *testing.T) {
	console, source, bin := copyConsole(t), clone(t), t.TempDir()
	run(t, source, []string{"GOBIN=" + bin}, "go", "install", "./cmd/jmsgate")

	t.Run("another module tests with it", func(t *testing.T) {
		module := t.TempDir()
		check(t, os.WriteFile(filepath.Join(module, "shop_test.go"), read(t, "../../gateway/gatewaytest/gatewaytest_test.go"), 0o600))
		run(t, module, nil, "go", "mod", "init", "example.com/shop")
		run(t, module, nil, "go", "mod", "edit", "-require", "jmsgate@v0.0.0", "-replace", "jmsgate="+source)
		run(t, module, nil, "go", "mod", "tidy")
		run(t, module, nil, "go", "test", "-vet=off")
	})
	t.Run("the installed binary serves", func(t *testing.T) {
		check(t, os.RemoveAll(source))
		checkServes(t, filepath.Join(bin, "jmsgate"), console)
	})
}

// clone commits the source as it is now to a new repository, and clones that. What git ignores is so left out.
func clone(t *testing.T) string {
	origin, into := t.TempDir(), t.TempDir()
	env := []string{"GIT_DIR=" + origin, "GIT_WORK_TREE=.", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	run(t, "../..", env, "git", "init")
	run(t, "../..", env, "git", "add", ".")
	run(t, "../..", env, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "The source")
	run(t, into, nil, "git", "clone", "file://"+origin, ".")
	return into
}

// checkServes runs a gateway with an empty folder and environment.
func checkServes(t *testing.T, binary, console string) {
	folder := t.TempDir()
	serve := exec.CommandContext(t.Context(), binary, "serve", "--listen", "stomp://127.0.0.1:0", "--listen", "http://127.0.0.1:0")
	serve.Dir, serve.Env = folder, []string{}
	urls := start(t, serve)

	run(t, folder, nil, binary, "health", "--url", urls["http"])
	run(t, folder, nil, binary, "send", "--url", urls["stomp"], "/queue/orders", "hello")
	if got := run(t, folder, nil, binary, "browse", "--url", urls["http"], "/queue/orders"); !strings.Contains(got, "hello") {
		t.Errorf("browse printed %q", got)
	}
	checkConsole(t, urls["http"], console)

	check(t, serve.Process.Signal(syscall.SIGTERM))
	check(t, serve.Wait())
}

// start returns each listener's URL by its scheme, once the gateway is ready.
func start(t *testing.T, serve *exec.Cmd) map[string]string {
	stderr, err := serve.StderrPipe()
	check(t, err)
	check(t, serve.Start())
	urls := map[string]string{}
	for log := bufio.NewScanner(stderr); log.Scan(); {
		t.Log(log.Text())
		if _, url, found := strings.Cut(log.Text(), "msg=listening url="); found {
			scheme, _, _ := strings.Cut(url, ":")
			urls[scheme] = url
		}
		if strings.Contains(log.Text(), "msg=ready") {
			return urls
		}
	}
	t.Fatalf("the gateway ended: %v", serve.Wait())
	return nil
}

// copyConsole returns a folder with the console's files as they are now.
func copyConsole(t *testing.T) string {
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS("../../gateway/admin/console/static")))
	return folder
}

func checkConsole(t *testing.T, url, static string) {
	check(t, fs.WalkDir(os.DirFS(static), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		response, err := http.Get(url + "/" + strings.TrimSuffix(path, "index.html"))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		served, err := io.ReadAll(response.Body)
		if !bytes.Equal(served, read(t, filepath.Join(static, path))) {
			t.Errorf("the console's %s is not served as it is in the source (%s)", path, response.Status)
		}
		return err
	}))
}

func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = dir
	command.Env = append(command.Environ(), env...)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
