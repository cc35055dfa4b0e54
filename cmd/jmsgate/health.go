package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jmsgate/gateway/auth"
	"jmsgate/gateway/config"
	"jmsgate/gateway/stomp/client"
)

type healthFlags struct {
	clientFlags
	config  string
	timeout time.Duration
}

func newHealthCommand() *cobra.Command {
	var f healthFlags
	cmd := &cobra.Command{
		Use:   "health",
		Short: "Exit 0 if the gateway answers",
		Long: "Connect to the config's first STOMP listener, or to --url, and disconnect with a receipt.\n" +
			"It needs no password: a gateway that asks for one has answered. With --user, the\n" +
			"login must succeed. To learn whether the backends can be reached, use `jmsgate check`.",
		Example: "  jmsgate health\n  jmsgate health --url stomp://127.0.0.1:61700",
		Args:    atMostArgs(0),
		RunE:    f.run,
	}
	f.addTo(cmd)
	url := cmd.Flags().Lookup("url")
	url.Usage, url.DefValue = "the server's `URL` (default the config's first STOMP listener)", ""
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
	conn, err := f.dial(ctx)
	if err == nil {
		err = conn.Disconnect(ctx)
	}
	if err != nil && (f.hasLogin() || !asksForLogin(err)) {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), "ok")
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
		return "", errors.New("the config has no STOMP listener to ask; add one, such as " + defaultURL)
	}
	if listeners[0].Address.Port() == 0 {
		return "", errors.New("the config's first listener takes any free port; give the one it has with --url")
	}
	return listeners[0].FromThisMachine().String(), nil
}
