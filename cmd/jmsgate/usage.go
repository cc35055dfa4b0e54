package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jmsgate/semantics/spelling"
)

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
}

func flagError(cmd *cobra.Command, err error) error {
	if unknown, is := errors.AsType[*pflag.NotExistError](err); is && unknown.GetSpecifiedShortnames() == "" {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		if meant, found := spelling.Closest(unknown.GetSpecifiedName(), names); found {
			return fmt.Errorf("%w; did you mean --%s?", err, meant)
		}
	}
	return usageError(cmd, err)
}

func refuseUnknownCommand(root *cobra.Command, args []string) error {
	if err := refuseMistypedSubcommand(root, args); err != nil || len(args) == 0 {
		return err
	}
	return usageError(root, fmt.Errorf("unknown command %q", args[0]))
}

func refuseMistypedSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 || args[0] == "" {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	similar := cmd.SuggestionsFor(args[0]) // in no useful order
	if len(similar) == 0 {
		return nil
	}
	closest, _ := spelling.Closest(args[0], similar)
	return fmt.Errorf("unknown command %q; did you mean %q?", args[0], cmp.Or(closest, similar[0]))
}

func atMostArgs(most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > most {
			return usageError(cmd, fmt.Errorf("unexpected argument %q", args[most]))
		}
		return nil
	}
}

var destinationArg = requiredArg("a destination, such as /queue/orders or /topic/prices")

func requiredArg(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return usageError(cmd, errors.New("name "+what))
		}
		return nil
	}
}
