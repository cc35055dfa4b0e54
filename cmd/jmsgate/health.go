package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/auth"
	"jmsgate/gateway/config"
	"jmsgate/gateway/stomp/client"
)

type healthFlags struct {
	clientFlags
	config  string
	timeout time.Duration
	live    bool
}

func newHealthCommand() *cobra.Command {
	var f healthFlags
	cmd := &cobra.Command{
		Use:   "health",
		Short: "Exit 0 if the gateway is ready",
		Long: "Ask /readyz of the config's first HTTP listener, or of --url. It says whether the backends answer.\n" +
			"With only STOMP listeners, or such a --url, connect and disconnect with a receipt.\n" +
			"It needs no password: a gateway that asks for one has answered. With --user, the\n" +
			"login must succeed.",
		Example: "  jmsgate health\n  jmsgate health --live\n  jmsgate health --url stomp://127.0.0.1:61700",
		Args:    atMostArgs(0),
		RunE:    f.run,
	}
	f.addWithURL(cmd, "", "the server's `URL` (default the config's first HTTP listener, or else its first for STOMP)")
	cmd.Flags().BoolVar(&f.live, "live", false, "ask only whether the gateway runs (/healthz), whatever its backends do")
	addConfigFlag(cmd, &f.config)
	cmd.Flags().DurationVar(&f.timeout, "timeout", 5*time.Second, "fail if there is no answer within this time")
	return cmd
}

func (f *healthFlags) run(cmd *cobra.Command, _ []string) (err error) {
	if f.timeout <= 0 {
		return errors.New("--timeout must be above 0")
	}
	if !cmd.Flags().Changed("url") {
		if f.url, err = firstListener(f.config); err != nil {
			return err
		}
		// The gateway's certificate seldom names its loopback address, and nothing secret is sent.
		f.unverified = f.ca == "" && !f.hasLogin()
	}
	ctx, cancel := context.WithTimeoutCause(cmd.Context(), f.timeout, fmt.Errorf("no answer within %s", f.timeout))
	defer cancel()
	ask := f.askSTOMP
	if isHTTP(f.url) {
		ask = f.askHTTP
	}
	if err := ask(ctx); err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), "ok")
	return err
}

func (f *healthFlags) askHTTP(ctx context.Context) error {
	admin, err := f.adminClient()
	if err != nil {
		return err
	}
	probe := api.Route{Method: http.MethodGet, Path: cmp.Or(when(f.live, "/healthz"), "/readyz")}
	if err = admin.Do(ctx, probe, api.Query{}); err == nil && f.hasLogin() {
		err = admin.Do(ctx, api.WhoAmI, api.Query{})
	}
	return f.withAdminHint(err)
}

func (f *healthFlags) askSTOMP(ctx context.Context) error {
	conn, err := f.dial(ctx)
	if err == nil {
		return conn.Disconnect(ctx)
	}
	if asksForLogin(err) && !f.hasLogin() {
		return nil
	}
	return err
}

func (f *healthFlags) hasLogin() bool {
	return f.user != "" || f.passwordFile != "" || strings.Contains(f.url, "@")
}

func asksForLogin(err error) bool {
	refusal, is := errors.AsType[*client.Error](err)
	return is && strings.Contains(refusal.Message, auth.ErrRefused.Error())
}

func firstListener(path string) (string, error) {
	listeners, err := config.LoadListeners(path)
	if err != nil {
		return "", err
	}
	if listeners = slices.DeleteFunc(listeners, config.Listener.IsAMQP); len(listeners) == 0 {
		return "", errors.New("the config has no HTTP or STOMP listener to ask; add one, such as " + defaultAdminURL)
	}
	first := listeners[max(0, slices.IndexFunc(listeners, config.Listener.IsHTTP))]
	if first.Address.Port() == 0 {
		return "", errors.New("the config's first listener takes any free port; give the one it has with --url")
	}
	return first.FromThisMachine().String(), nil
}
