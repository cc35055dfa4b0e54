package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// takesPattern lets the command name a destination or a pattern, or nothing for all.
func (o *operator) takesPattern() {
	o.cmd.Args = cobra.MatchAll(refuseMistypedSubcommand, atMostArgs(1), o.readDestination)
	o.completeArgument(destinationNames)
}

// takesDestination makes the command name a destination.
func (o *operator) takesDestination() {
	o.takesPattern()
	o.cmd.Args = cobra.MatchAll(destinationArg, o.cmd.Args)
}

// takesBacklog makes the command name a queue or a durable subscription.
func (o *operator) takesBacklog() {
	o.takesPattern()
	o.cmd.Args = cobra.MatchAll(o.cmd.Args, func(cmd *cobra.Command, args []string) error {
		if o.query.Subscription == "" {
			return destinationArg(cmd, args)
		}
		if len(args) > 0 {
			return usageError(cmd, errors.New("give a destination or --subscription, not both"))
		}
		return nil
	})
	o.addText(&o.query.Subscription, "subscription", "work on the durable subscription `NAME`, in place of DEST")
	_ = o.cmd.RegisterFlagCompletionFunc("subscription", o.completion(subscriptionNames)) // the flag exists
	o.addClientID()
}

func (o *operator) readDestination(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if err := (*textFlag)(&o.query.Destination).Set(args[0]); err != nil {
		return usageError(cmd, fmt.Errorf("the destination: %w", err))
	}
	return nil
}

// backlog is what takesBacklog was given.
func (o *operator) backlog() string {
	return cmp.Or(o.query.Destination, optional("the subscription %s", o.query.Subscription), "all destinations")
}

func (o *operator) addClientID() {
	o.cmd.Flags().StringVar(&o.query.ClientID, "client-id", "", "the subscription's client `ID`, if it has one")
}

func (o *operator) addFilters() {
	o.addText(&o.query.Selector, "selector", "only the messages that match this JMS `SELECTOR`")
	o.addText(&o.query.ID, "id", "only the message with this `ID`")
}

// addLimit also takes --count, which is what receive calls it.
func (o *operator) addLimit(usage string) {
	o.cmd.Flags().Var((*limitFlag)(&o.query.Limit), "limit", usage)
	o.cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(cmp.Or(when(name == "count", "limit"), name))
	})
}

func (o *operator) addYes() { o.cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask") }

// acceptYes is for a command that never asks, since scripts give --yes to all that changes something.
func (o *operator) acceptYes() {
	o.addYes()
	o.cmd.Flags().Lookup("yes").Hidden = true
}

func (o *operator) addText(text *string, name, usage string) {
	o.cmd.Flags().Var((*textFlag)(text), name, usage)
}

// textFlag cannot be blank, so that a script's unset variable does not widen a purge.
type textFlag string

func (f *textFlag) String() string { return string(*f) }
func (f *textFlag) Type() string   { return "string" }

func (f *textFlag) Set(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("it is blank")
	}
	*f = textFlag(text)
	return nil
}

// limitFlag cannot be 0, which the API takes for no limit.
type limitFlag int

func (f *limitFlag) String() string { return strconv.Itoa(int(*f)) }
func (f *limitFlag) Type() string   { return "int" }

func (f *limitFlag) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return errors.New("it must be a whole number from 1 up")
	}
	*f = limitFlag(n)
	return nil
}
