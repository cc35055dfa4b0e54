package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"jmsgate/gateway/config"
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
	url           string
	user          string
	passwordFile  string
	ca, cert, key string
	// unverified takes any certificate of the server.
	unverified bool
}

func (f *clientFlags) addTo(cmd *cobra.Command) {
	f.addWithURL(cmd, defaultURL, "the server's `URL`: stomp://, stomp+tls://, ws:// or wss://")
}

func (f *clientFlags) addWithURL(cmd *cobra.Command, url, usage string) {
	flags := cmd.Flags()
	flags.StringVar(&f.url, "url", url, usage)
	flags.StringVar(&f.user, "user", "", "log in as `NAME`")
	flags.StringVar(&f.passwordFile, "password-file", "", "read the password from `FILE`")
	flags.StringVar(&f.ca, "ca", "", "verify the server with the certificates in `FILE` (default the system's)")
	flags.StringVar(&f.cert, "cert", "", "show the server the client certificate in `FILE`")
	flags.StringVar(&f.key, "key", "", "the `FILE` with the key of --cert")
	cmd.MarkFlagsRequiredTogether("cert", "key")
}

// options have the login and the certificates.
func (f *clientFlags) options() (o client.Options, err error) {
	scheme, _, _ := strings.Cut(strings.ToLower(f.url), ":")
	if (f.ca != "" || f.cert != "") && !(config.Listener{Scheme: scheme}).IsSecure() {
		return o, errors.New("--ca and --cert are for an encrypted connection; give a --url with stomp+tls://, wss:// or https://")
	}
	if o.TLS, err = config.ClientTLS(f.ca, f.cert, f.key); err != nil {
		return o, err
	}
	o.TLS.InsecureSkipVerify, o.Login = f.unverified, f.user
	o.Passcode, err = f.password()
	return o, err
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
	options, err := f.options()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, connectTimeout, fmt.Errorf("no answer within %s", connectTimeout))
	defer cancel()
	options.Headers, options.Versions, options.HeartBeat = headers, []frame.Version{frame.V12}, clientHeartBeat
	// The server's limits decide. A message that it took must be printable.
	options.Limits = frame.Limits{MaxBody: math.MaxInt32, MaxHeaderBytes: 16 << 20, MaxHeaders: 1 << 16}
	conn, err := client.Dial(ctx, f.url, options)
	if asksForLogin(err) {
		return nil, f.withPasswordHint(err)
	}
	return conn, withServeHint(err)
}

// withPasswordHint is for a login that was refused.
func (f *clientFlags) withPasswordHint(err error) error {
	if f.user != "" && f.passwordFile == "" {
		return fmt.Errorf("%w; --user came with no password, so add --password-file", err)
	}
	return err
}

// withServeHint says what to do about a refused connection.
func withServeHint(err error) error {
	if errors.Is(err, syscall.ECONNREFUSED) {
		return fmt.Errorf("%w; start the gateway with `jmsgate serve`, or give its address with --url", err)
	}
	if _, is := errors.AsType[x509.UnknownAuthorityError](err); is {
		return fmt.Errorf("%w; give the authority's certificate with --ca", err)
	}
	if _, is := errors.AsType[tls.RecordHeaderError](err); is {
		return fmt.Errorf("%w; that port has no TLS, so use stomp://, ws:// or http://", err)
	}
	return err
}
