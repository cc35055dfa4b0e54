// Command jmsgate runs the gateway, and is a client for it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"jmsgate/gateway/config"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks a command to finish; a second one kills it.
	context.AfterFunc(ctx, stop)
	// A closed pipe must be an error from Write, so that receive can still acknowledge.
	signal.Ignore(syscall.SIGPIPE)

	err := newRootCommand().ExecuteContext(ctx)
	if err == nil {
		return
	}
	if problems, is := errors.AsType[config.Problems](err); is {
		fmt.Fprintln(os.Stderr, problems) // each line begins with file:line, as editors expect
	} else {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			fmt.Fprintln(os.Stderr, "jmsgate:", line)
		}
	}
	os.Exit(1)
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "jmsgate",
		Short:         "A message gateway that gives STOMP and AMQP 1.0 clients the rules of JMS",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          refuseUnknownCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },

		SuggestionsMinimumDistance: 2,
	}
	root.SetVersionTemplate("jmsgate {{.Version}}\n")
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(
		newServeCommand(),
		newCheckCommand(),
		newProvisionCommand(),
		newImportCommand(),
		newSendCommand(),
		newReceiveCommand(),
		newBenchCommand(),
		newHealthCommand(),
		newPasswdCommand(),
		newVersionCommand(),
	)
	return root
}
