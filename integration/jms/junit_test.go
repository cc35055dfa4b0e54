//go:build integration && linux

package jms

import (
	"bufio"
	"encoding/xml"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jmsgate/integration/jms/internal/qpid"
)

var (
	classes  = flag.String("classes", ".*Test", "run only the suite's classes that match this regular expression")
	patience = flag.Duration("patience", time.Minute, "how long a case waits for a message")
)

// server is what the suite runs against.
type server struct {
	// settings are those that suite/Server.java reads.
	settings map[string]string
	// crash ends the server and starts it again, on the same data and ports.
	crash func()
}

// compile returns the class path of the suite.
func compile(t *testing.T, client qpid.Client) string {
	t.Helper()
	classPath, err := client.Compile(t.Context(), "suite", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return classPath
}

// runSuite returns the stack trace of each case that failed, by its name. options go to JUnit's launcher.
func runSuite(t *testing.T, classPath string, s server, options ...string) map[string]string {
	t.Helper()
	reports := t.TempDir()
	args := slices.Concat(qpid.QuickJVM, []string{"-Xmx768m", "-cp", classPath, fmt.Sprint("-Dsuite.patience=", patience.Milliseconds())})
	for name, value := range s.settings {
		args = append(args, "-Dsuite."+name+"="+value)
	}
	args = append(args, "org.junit.platform.console.ConsoleLauncher", "execute", "--scan-class-path", "--include-classname", *classes,
		"--config-resource", "junit.properties", "--class-path", "suite", "--details=none", "--disable-banner", "--reports-dir", reports)
	output, err := attend(exec.CommandContext(t.Context(), "java", append(args, options...)...), s.crash)
	count, failures, reportErr := readReport(filepath.Join(reports, "TEST-junit-jupiter.xml"))
	if reportErr != nil || count == 0 || err != nil && len(failures) == 0 {
		t.Fatalf("the suite did not run: %v, %v\n%s", err, reportErr, output)
	}
	t.Logf("%d of %d cases passed", count-len(failures), count)
	return failures
}

// attend runs the JVM, and crashes the server whenever Server.crash asks for it.
func attend(java *exec.Cmd, crash func()) (string, error) {
	answers, err := java.StdinPipe()
	if err != nil {
		return "", err
	}
	stdout, err := java.StdoutPipe()
	if err != nil {
		return "", err
	}
	java.Stderr = java.Stdout
	if err := java.Start(); err != nil {
		return "", err
	}
	var output strings.Builder
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		output.WriteString(lines.Text() + "\n")
		if lines.Text() == "crash the server" {
			crash()
			_, _ = fmt.Fprintln(answers) // if the JVM has gone, Wait says why
		}
	}
	return output.String(), java.Wait()
}

func readReport(path string) (count int, failures map[string]string, err error) {
	var report struct {
		Cases []struct {
			Failure string  `xml:"failure"`
			Error   string  `xml:"error"`
			Skipped *string `xml:"skipped"`
			// Notes has the lines "unique-id: ..." and "display-name: ...".
			Notes string `xml:"system-out"`
		} `xml:"testcase"`
	}
	text, err := os.ReadFile(path)
	if err == nil {
		err = xml.Unmarshal(text, &report)
	}
	failures = map[string]string{}
	for _, c := range report.Cases {
		_, name, _ := strings.Cut(c.Notes, "display-name: ")
		name = strings.TrimPrefix(strings.TrimSpace(name), "JUnit Jupiter > ")
		if c.Skipped != nil {
			failures[name] = "skipped: " + *c.Skipped
		} else if trace := c.Failure + c.Error; trace != "" {
			failures[name] = shorten(trace)
		}
	}
	return len(report.Cases), failures, err
}

// shorten keeps the messages of a stack trace, and its lines in the suite.
func shorten(trace string) string {
	var kept []string
	for line := range strings.Lines(trace) {
		if !strings.HasPrefix(line, "\t") || strings.Contains(line, "Test.java") {
			kept = append(kept, fmt.Sprintf("%.400s", strings.TrimRight(line, "\n")))
		}
	}
	return strings.Join(kept, "\n")
}
