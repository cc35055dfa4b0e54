package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"jmsgate/gateway"
	"jmsgate/gateway/config"
)

// These need pipes that stay open while a command runs, which scripts do not have.

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// queue is a queue on a gateway of its own.
type queue struct {
	t   *testing.T
	url string
}

func newQueue(t *testing.T) queue { return queue{t, startGateway(t, "stomp")} }

func startGateway(t *testing.T, scheme string) (url string) {
	cfg := config.Default()
	cfg.SetDataDir(t.TempDir())
	check(t, cfg.SetListeners(scheme+"://127.0.0.1:0"))
	g, err := gateway.Start(cfg, nil)
	check(t, err)
	t.Cleanup(func() { check(t, g.Close()) })
	return g.Listeners()[0].String()
}

func (q queue) command(name string, args ...string) *exec.Cmd {
	return exec.CommandContext(q.t.Context(), "jmsgate", append([]string{name, "/queue/q", "--url", q.url}, args...)...)
}

func (q queue) send(body string) {
	cmd := q.command("send")
	cmd.Stdin = strings.NewReader(body)
	check(q.t, cmd.Run())
}

func (q queue) expectNext(want string) {
	q.t.Helper()
	got, err := q.command("receive", "--count", "1", "--raw").Output()
	check(q.t, err)
	if string(got) != want {
		q.t.Errorf("the next message is %.40q, want %.40q", got, want)
	}
}

// startReceive returns once the command has printed the line "first".
func (q queue) startReceive() (cmd *exec.Cmd, output io.ReadCloser) {
	q.send("first")
	cmd = q.command("receive")
	output, err := cmd.StdoutPipe()
	check(q.t, err)
	check(q.t, cmd.Start())
	if line, err := bufio.NewReader(output).ReadString('\n'); line != "first\n" {
		q.t.Fatalf("got %q, %v", line, err)
	}
	return cmd, output
}

func expectExit(t *testing.T, cmd *exec.Cmd, want int) {
	t.Helper()
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != want {
		t.Errorf("%v: got %v, want exit status %d", cmd.Args, err, want)
	}
}

func TestInterruptAcknowledgesWhatWasPrinted(t *testing.T) {
	q := newQueue(t)
	cmd, _ := q.startReceive()
	check(t, cmd.Process.Signal(os.Interrupt))
	expectExit(t, cmd, 0)
	q.send("second")
	q.expectNext("second")
}

func TestAClosedPipeLeavesTheUnprintedMessage(t *testing.T) {
	q := newQueue(t)
	cmd, output := q.startReceive()
	check(t, output.Close())
	q.send("second")
	expectExit(t, cmd, 1)
	q.expectNext("second")
}

func TestInterruptOnAFullPipeLeavesTheHalfPrintedMessage(t *testing.T) {
	q := newQueue(t)
	cmd, output := q.startReceive()
	moreThanAPipeHolds := strings.Repeat("x", 2<<20)
	q.send(moreThanAPipeHolds)
	_, err := output.Read(make([]byte, 1))
	check(t, err)
	check(t, cmd.Process.Signal(os.Interrupt))
	expectExit(t, cmd, 1)
	q.expectNext(moreThanAPipeHolds)
}

func TestALineIsSentWhileTheInputIsStillOpen(t *testing.T) {
	q := newQueue(t)
	cmd := q.command("send", "--lines")
	input, err := cmd.StdinPipe()
	check(t, err)
	check(t, cmd.Start())
	_, err = io.WriteString(input, "a\n")
	check(t, err)
	q.expectNext("a")
	check(t, cmd.Process.Signal(os.Interrupt))
	expectExit(t, cmd, 1)
}

func TestAnInterruptedRestoreSaysWhatItKnows(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "jmsgate", "restore", "--url", startGateway(t, "http"))
	input, err := cmd.StdinPipe()
	check(t, err)
	stderr, err := cmd.StderrPipe()
	check(t, err)
	check(t, cmd.Start())
	_, err = io.WriteString(input, `{"header":{"format":"jmsgate-export","version":1}}`+"\n")
	check(t, err)
	// Progress comes though nothing moves, and the count catches up long before a batch is full.
	said := bufio.NewReader(stderr)
	for line := ""; line == "" || strings.HasPrefix(line, "restored 0 "); {
		line, err = said.ReadString('\n')
		check(t, err)
		_, err = io.WriteString(input, `{"message":{"queue":"/queue/q"}}`+"\n")
		check(t, err)
	}
	check(t, cmd.Process.Signal(os.Interrupt))
	rest, err := io.ReadAll(said)
	check(t, err)
	if text := string(rest); !strings.Contains(text, "restored at least") || strings.Contains(text, "least 0") || !strings.Contains(text, "would double") {
		t.Errorf("it said %q", text)
	}
	expectExit(t, cmd, 1)
}
