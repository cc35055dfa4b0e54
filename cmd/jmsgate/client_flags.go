package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

const (
	defaultURL      = "stomp://127.0.0.1:61613"
	connectTimeout  = 10 * time.Second
	clientHeartBeat = 10 * time.Second
)

// clientFlags say which server a client command talks to, and as whom.
type clientFlags struct {
	url          string
	user         string
	passwordFile string
}

func (f *clientFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.url, "url", defaultURL, "the server's `URL`")
	flags.StringVar(&f.user, "user", "", "log in as `NAME`")
	flags.StringVar(&f.passwordFile, "password-file", "", "read the password from `FILE`")
}

// password is empty if no file was named.
func (f *clientFlags) password() (string, error) {
	if f.passwordFile == "" {
		return "", nil
	}
	content, err := os.ReadFile(f.passwordFile)
	if err != nil {
		return "", fmt.Errorf("--password-file: %w", err)
	}
	return strings.TrimRight(string(content), "\r\n"), nil
}

// dial connects with STOMP 1.2, the one version that can carry any header value.
func (f *clientFlags) dial(ctx context.Context, headers ...client.Header) (*client.Conn, error) {
	password, err := f.password()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, connectTimeout, fmt.Errorf("no answer within %s", connectTimeout))
	defer cancel()
	conn, err := client.Dial(ctx, f.url, client.Options{
		Login:     f.user,
		Passcode:  password,
		Headers:   headers,
		Versions:  []frame.Version{frame.V12},
		HeartBeat: clientHeartBeat,
		// The server's limits decide. A message that it took must be printable.
		Limits: frame.Limits{MaxBody: math.MaxInt32, MaxHeaderBytes: 16 << 20, MaxHeaders: 1 << 16},
	})
	return conn, withServeHint(err)
}

// withServeHint says what to do about a refused connection.
func withServeHint(err error) error {
	if errors.Is(err, syscall.ECONNREFUSED) {
		return fmt.Errorf("%w; start the gateway with `jmsgate serve`, or give its address with --url", err)
	}
	return err
}
