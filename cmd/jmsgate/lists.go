package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"jmsgate/gateway/admin/api"
)

// newLister makes cmd print the rows of a route, each as a noun.
func newLister[T any](cmd *cobra.Command, route api.Route, noun string, heading []any, row func(T) []any) *operator {
	cmd.Args = cobra.MatchAll(refuseMistypedSubcommand, atMostArgs(0))
	o := newOperator(cmd, func(o *operator, _ []string) error {
		page, err := api.Call[api.Page[T]](o.ctx(), o.client, route, o.query)
		if err != nil {
			return err
		}
		o.warn(page.Warnings)
		if o.json {
			return o.printJSON(append([]T{}, page.Items...))
		}
		err = tableOf(heading, row, page.Items...).print(cmd.OutOrStdout())
		if len(page.Items) < page.Total || page.Total == 0 {
			o.note("%s%s", optional("%d of ", len(page.Items)), counted(page.Total, noun))
		}
		return err
	})
	o.addLimit("print only the first `N`")
	o.addText(&o.query.Search, "search", "only those whose names contain `TEXT`")
	return o
}

func newLsCommand() *cobra.Command {
	o := newLister(&cobra.Command{
		Use:   "ls [PATTERN]",
		Short: "List queues and topics, the deepest first",
		Long: "List queues and topics. DEPTH counts the messages that are not acknowledged, and IN-FLIGHT\n" +
			"those of them that consumers hold. A topic has the messages of its subscriptions.",
		Example:    "  jmsgate ls --limit 10\n  jmsgate ls '/queue/orders.>' --sort age --json",
		Aliases:    []string{"list"},
		SuggestFor: []string{"queues", "topics", "destinations", "stats", "status"},
	}, api.ListDestinations, "destination",
		[]any{"DESTINATION", "DEPTH", "IN-FLIGHT", "CONSUMERS", "DELAYED", "OLDEST", "BACKEND", "STATE"},
		func(d api.Destination) []any {
			return []any{
				d.Name, fmt.Sprint(when(d.Estimated, "~"), d.Depth), d.InFlight, d.Consumers, d.Delayed, span(d.OldestAge), d.Backend,
				marks(when(d.Alert, "ALERT"), when(d.Paused, "paused"), when(d.HoldsDeadLetters, "dead-letters")),
			}
		})
	o.takesPattern()
	o.cmd.Flags().StringVar(&o.query.Sort, "sort", "depth", "sort by `COLUMN`: depth, age, consumers, delayed or name")
	columns := cobra.FixedCompletions([]string{"depth", "age", "consumers", "delayed", "name"}, cobra.ShellCompDirectiveNoFileComp)
	_ = o.cmd.RegisterFlagCompletionFunc("sort", columns) // the flag exists
	return o.cmd
}

func newSubscriptionsCommand() *cobra.Command {
	o := newLister(&cobra.Command{
		Use:     "subscriptions [PATTERN]",
		Short:   "List named subscriptions, the deepest first",
		Aliases: []string{"subs"},
	}, api.ListSubscriptions, "subscription", subscriptionHeading, subscriptionRow)
	o.takesPattern()
	return o.cmd
}

var subscriptionHeading = []any{"SUBSCRIPTION", "CLIENT-ID", "TOPIC", "DEPTH", "IN-FLIGHT", "CONSUMERS", "OLDEST", "STATE", "SELECTOR"}

func subscriptionRow(s api.Subscription) []any {
	state := marks(when(s.Alert, "ALERT"), when(s.Paused, "paused"), when(s.Durable, "durable"), when(s.Shared, "shared"))
	return []any{s.Name, cell(s.ClientID), s.Topic, s.Depth, s.InFlight, s.Consumers, span(s.OldestAge), state, cell(s.Selector)}
}

func newConnectionsCommand() *cobra.Command {
	return newLister(&cobra.Command{
		Use:        "connections",
		Short:      "List clients, the oldest first",
		SuggestFor: []string{"clients"},
	}, api.ListConnections, "connection",
		[]any{"ID", "PROTOCOL", "ADDRESS", "USER", "CLIENT-ID", "AGE", "CONSUMERS", "GATEWAY"},
		func(c api.Connection) []any {
			return []any{c.ID, c.Protocol, cell(c.Address), cell(c.User), cell(c.ClientID), age(c.Since), c.Consumers, cell(c.Member)}
		}).cmd
}

func newBridgesCommand() *cobra.Command {
	return newLister(&cobra.Command{
		Use:   "bridges",
		Short: "List bridges, with their state and last error",
	}, api.ListBridges, "bridge",
		[]any{"NAME", "FROM", "TO", "STATE", "FOR", "MOVED", "DEAD-LETTERED", "GATEWAY", "LAST-ERROR"},
		func(b api.Bridge) []any {
			lastError := when(b.Error != "", age(b.ErrorTime)+" ago: "+b.Error)
			return []any{b.Name, b.From, b.To, b.State, age(b.Since), b.Moved, b.DeadLettered, cell(b.Member), cell(lastError)}
		}).cmd
}

func newFleetCommand() *cobra.Command {
	return newLister(&cobra.Command{
		Use:     "fleet",
		Short:   "List the gateways of the fleet",
		Aliases: []string{"members"},
	}, api.ListMembers, "member",
		[]any{"NAME", "STATE"},
		func(m api.Member) []any {
			return []any{m.Name, marks(when(m.Reachable, "up"), when(!m.Reachable, "UNREACHABLE"), when(m.Self, "self"))}
		}).cmd
}

// withSubcommands gives a list its actions, and the subcommand list, which does the same as the list.
func withSubcommands(newList func() *cobra.Command, actions ...*cobra.Command) *cobra.Command {
	parent, list := newList(), newList()
	list.Use, list.Aliases = "list"+list.Use[len(list.Name()):], append(list.Aliases, "ls")
	parent.AddCommand(append(actions, list)...)
	return parent
}
