package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jmsgate/cmd/jmsgate/internal/screen"
	"jmsgate/gateway/admin/api"
)

const (
	defaultAdminURL = "http://127.0.0.1:8161"
	// answerTimeout is for the start of an answer. Long work then takes as long as it needs.
	answerTimeout = 2 * time.Minute
)

// operator is what the commands on the HTTP API share: their flags, and once they run, a client.
type operator struct {
	clientFlags
	query     api.Query
	json, yes bool

	cmd    *cobra.Command
	client *api.Client
}

// newOperator makes cmd a command on the HTTP API.
func newOperator(cmd *cobra.Command, run func(o *operator, args []string) error) *operator {
	o := &operator{cmd: cmd}
	o.addWithURL(cmd, defaultAdminURL, "the gateway's `URL`: http:// or https://")
	cmd.Flags().BoolVar(&o.json, "json", false, "print JSON")
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.RunE = func(_ *cobra.Command, args []string) (err error) {
		if o.client, err = o.adminClient(); err != nil {
			return err
		}
		return o.withAdminHint(run(o, args))
	}
	return o
}

func (o *operator) ctx() context.Context { return o.cmd.Context() }

func (f *clientFlags) adminClient() (*api.Client, error) {
	address, err := url.Parse(f.url)
	if err != nil || !isHTTP(f.url) || address.Host == "" {
		return nil, errors.New("--url must be that of the gateway's http:// or https:// listener, such as " + defaultAdminURL)
	}
	options, err := f.options()
	if err != nil {
		return nil, err
	}
	return &api.Client{URL: f.url, User: options.Login, Password: options.Passcode, HTTP: &http.Client{
		Transport: &http.Transport{
			Proxy:                 http.ProxyFromEnvironment,
			DialContext:           (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSClientConfig:       options.TLS,
			TLSHandshakeTimeout:   connectTimeout,
			ResponseHeaderTimeout: answerTimeout,
		},
		// Following one would turn a POST into a GET.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func isHTTP(address string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(address), ":")
	return scheme == "http" || scheme == "https"
}

func (f *clientFlags) withAdminHint(err error) error {
	if refusal, is := errors.AsType[*api.Error](err); is && refusal.Status == http.StatusUnauthorized {
		if f.user != "" {
			return f.withPasswordHint(err)
		}
		return fmt.Errorf("%w; log in with --user and --password-file", err)
	}
	failed, is := errors.AsType[*url.Error](err)
	if !is {
		return err
	}
	if errors.Is(err, io.EOF) || strings.Contains(err.Error(), "malformed HTTP") {
		return fmt.Errorf("%w; is --url that of the gateway's http listener?", failed.Err)
	}
	return withServeHint(failed.Err)
}

// result prints v with --json, and else the text.
func (o *operator) result(v any, format string, args ...any) error {
	if o.json {
		return o.printJSON(v)
	}
	return o.say(format, args...)
}

func (o *operator) printJSON(v any) error {
	line, err := screen.JSON(v)
	if err == nil {
		_, err = o.cmd.OutOrStdout().Write(line)
	}
	return err
}

// say prints a line of the result.
func (o *operator) say(format string, args ...any) error {
	_, err := fmt.Fprintln(o.cmd.OutOrStdout(), screen.Line(fmt.Sprintf(format, args...)))
	return err
}

// note prints a line that is for the person, and not for a pipe.
func (o *operator) note(format string, args ...any) {
	o.cmd.PrintErrln(screen.Line(fmt.Sprintf(format, args...)))
}

func (o *operator) warn(warnings []string) {
	for _, warning := range warnings {
		o.note("warning: %s", warning)
	}
}

// confirm says what is about to happen, and fails unless the answer is yes.
func (o *operator) confirm(format string, args ...any) error {
	if o.yes {
		o.note(format, args...)
		return nil
	}
	o.cmd.PrintErr(screen.Line(fmt.Sprintf(format, args...)), " Go on? [y/N] ")
	var answer string
	err := untilInterrupted(o.ctx(), func() error {
		line := bufio.NewScanner(o.cmd.InOrStdin())
		if !line.Scan() {
			return errors.New("standard input gave no answer; give --yes to go on without one")
		}
		answer = strings.ToLower(strings.TrimSpace(line.Text()))
		return nil
	})
	if err != nil || !screen.IsTerminal(os.Stdin) {
		o.cmd.PrintErrln() // no Enter has ended the line
	}
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	if answer != "y" && answer != "yes" {
		return errors.New("nothing was changed: the answer was not yes")
	}
	return nil
}
