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

	"jmsgate/cmd/jmsgate/internal/screen"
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
			fmt.Fprintln(os.Stderr, "jmsgate:", screen.Line(line))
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
	}
	root.SetVersionTemplate("jmsgate {{.Version}}\n")
	root.SetFlagErrorFunc(flagError)
	addGroup(root, "Set up and run:",
		newServeCommand(), newCheckCommand(), newProvisionCommand(), newImportCommand(), newPasswdCommand(), newHealthCommand())
	addGroup(root, "Be a client:", newSendCommand(), newReceiveCommand(), newBenchCommand())
	addGroup(root, "Look:", newLsCommand(), newBrowseCommand(), newExplainCommand(),
		withSubcommands(newDelayedCommand, newCancelCommand()),
		withSubcommands(newSubscriptionsCommand, newUnsubscribeCommand()),
		withSubcommands(newConnectionsCommand, newCloseCommand()),
		withSubcommands(newBridgesCommand), withSubcommands(newFleetCommand))
	addGroup(root, "Act:", newRedriveCommand(), newPurgeCommand(), newDeleteCommand(),
		newPauseCommand(), newResumeCommand(), newExportCommand(), newRestoreCommand())
	root.AddCommand(newVersionCommand())
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}
