package main

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"jmsgate/internal/selfsigned"
)

// raceOptions stop each process from lingering for a second under -race.
const raceOptions = "atexit_sleep_ms=0"

func TestMain(m *testing.M) {
	os.Setenv("GORACE", raceOptions)
	testscript.Main(m, map[string]func(){"jmsgate": main})
}

// TestScripts runs testdata/*.txtar against real jmsgate processes.
func TestScripts(t *testing.T) {
	noBroker := hangUp(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Values[serverKey{}] = &server{}
			env.Setenv("GORACE", raceOptions)
			env.Setenv("HANGS_UP", noBroker)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve":       serveCommand,
			"shutdown":    shutdownCommand,
			"setenv":      setenvCommand,
			"certificate": certificateCommand,
			"seq":         seqCommand,
			"literal":     literalCommand,
			"consume":     consumeCommand,
			"reject":      rejectCommand,
			"field":       fieldCommand,
			"json":        jsonCommand,
		},
	})
}

// hangUp returns an address at which every connection is closed at once.
func hangUp(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			socket.Close()
		}
	}()
	return listener.Addr().String()
}

type serverKey struct{}

type server struct {
	process *exec.Cmd
	log     io.Reader
	env     []string
}

// serve [FLAG]... starts a gateway on free ports. Once it is ready, $HTTP is its last HTTP listener and $URL its last other.
func serveCommand(ts *testscript.TestScript, _ bool, args []string) {
	s := ts.Value(serverKey{}).(*server)
	process := exec.Command("jmsgate", append([]string{"serve", "--listen", "stomp://127.0.0.1:0", "--listen", "http://127.0.0.1:0"}, args...)...)
	process.Dir = ts.MkAbs(".")
	process.Env = append(os.Environ(), s.env...)
	stderr, err := process.StderrPipe()
	ts.Check(err)
	ts.Check(process.Start())
	ts.Defer(func() {
		_ = process.Process.Kill() // both fail after a shutdown
		_ = process.Wait()
	})
	log := bufio.NewReader(stderr)
	s.process, s.log = process, log
	for line := ""; !strings.Contains(line, "msg=ready"); {
		line, err = log.ReadString('\n')
		ts.Logf("%s", line)
		ts.Check(err)
		if _, url, found := strings.Cut(line, "msg=listening url="); found && isHTTP(url) {
			ts.Setenv("HTTP", strings.TrimSpace(url))
		} else if found {
			ts.Setenv("URL", strings.TrimSpace(url))
		}
	}
}

// shutdown TERM|INT signals the gateway, expects exit status 0, and prints the rest of its log.
func shutdownCommand(ts *testscript.TestScript, _ bool, args []string) {
	s := ts.Value(serverKey{}).(*server)
	signals := map[string]os.Signal{"TERM": syscall.SIGTERM, "INT": os.Interrupt}
	ts.Check(s.process.Process.Signal(signals[args[0]]))
	_, err := io.Copy(ts.Stderr(), s.log)
	ts.Check(err)
	ts.Check(s.process.Wait())
}

// setenv NAME FILE sets a variable to the line in a file, also for a gateway that starts later.
func setenvCommand(ts *testscript.TestScript, _ bool, args []string) {
	s, value := ts.Value(serverKey{}).(*server), strings.TrimSpace(ts.ReadFile(args[1]))
	ts.Setenv(args[0], value)
	s.env = append(s.env, args[0]+"="+value)
}

// certificate writes cert.pem and key.pem.
func certificateCommand(ts *testscript.TestScript, _ bool, _ []string) {
	_, _, err := selfsigned.Write(ts.MkAbs("."))
	ts.Check(err)
}

// seq FILE FIRST LAST writes a line for each number.
func seqCommand(ts *testscript.TestScript, _ bool, args []string) {
	var lines []byte
	for n, last := number(ts, args[1]), number(ts, args[2]); n <= last; n++ {
		lines = append(strconv.AppendInt(lines, int64(n), 10), '\n')
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), lines, 0o600))
}

// literal FILE TEXT [TIMES] writes text that has Go's escapes.
func literalCommand(ts *testscript.TestScript, _ bool, args []string) {
	text, err := strconv.Unquote(`"` + args[1] + `"`)
	ts.Check(err)
	times := 1
	if len(args) > 2 {
		times = number(ts, args[2])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), bytes.Repeat([]byte(text), times), 0o600))
}

func number(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}
