package main

import (
	"github.com/spf13/cobra"

	"jmsgate/gateway/admin/api"
)

// act makes a request that has no answer, and says that it was done.
func (o *operator) act(route api.Route, did, name string) error {
	if err := o.client.Do(o.ctx(), route, o.query); err != nil {
		return err
	}
	return o.result(map[string]string{did: name}, "%s %s", did, name)
}

func newPauseCommand() *cobra.Command {
	return newSwitch(&cobra.Command{
		Use:   "pause DEST",
		Short: "Stop deliveries from a queue",
		Long:  "Stop deliveries from a queue or a durable subscription until `jmsgate resume`. Sends are still taken.",
	}, api.Pause, "paused")
}

func newResumeCommand() *cobra.Command {
	return newSwitch(&cobra.Command{Use: "resume DEST", Short: "Let deliveries go on", SuggestFor: []string{"unpause"}}, api.Resume, "resumed")
}

func newSwitch(cmd *cobra.Command, route api.Route, did string) *cobra.Command {
	newOperator(cmd, func(o *operator, _ []string) error { return o.act(route, did, o.backlog()) }).takesBacklog()
	return cmd
}

func newDeleteCommand() *cobra.Command {
	o := newOperator(&cobra.Command{
		Use:        "delete DEST",
		Short:      "Delete a queue and its messages",
		Long:       "Delete a queue and its messages. Delayed ones stay, and bring it back; see `jmsgate delayed cancel`.",
		SuggestFor: []string{"rm", "remove"},
	}, func(o *operator, _ []string) error {
		detail, err := api.Call[api.Detail](o.ctx(), o.client, api.GetDestination, o.query)
		if err != nil {
			return err
		}
		return o.askAndDelete(api.DeleteDestination, detail.Destination.Depth)
	})
	o.takesDestination()
	o.addYes()
	return o.cmd
}

func newUnsubscribeCommand() *cobra.Command {
	o := newOperator(&cobra.Command{
		Use:   "delete NAME",
		Short: "Delete a durable subscription and its messages",
		Args:  cobra.MatchAll(requiredArg("a subscription"), atMostArgs(1)),
	}, func(o *operator, args []string) error {
		o.query.Subscription = args[0]
		// A dry run counts the messages, or has the gateway suggest a name.
		held, err := o.work(purging, true, nil)
		if err != nil {
			return err
		}
		return o.askAndDelete(api.DeleteSubscription, held.Total+held.Skipped)
	})
	o.completeArgument(subscriptionNames)
	o.addClientID()
	o.addYes()
	return o.cmd
}

func (o *operator) askAndDelete(route api.Route, depth int64) error {
	if err := o.confirm("This will delete %s with its %s.", o.backlog(), counted(depth, "message")); err != nil {
		return err
	}
	if err := o.client.Do(o.ctx(), route, o.query); err != nil {
		return err
	}
	defer o.noteDelayed()
	return o.result(map[string]any{"deleted": o.backlog(), "total": depth}, "deleted %s with its %s", o.backlog(), counted(depth, "message"))
}

func newCloseCommand() *cobra.Command {
	o := newOperator(&cobra.Command{
		Use:   "close ID",
		Short: "Close a connection",
		Long:  "Close a connection. The messages that it has not acknowledged are delivered again.",
		Args:  cobra.MatchAll(requiredArg("a connection by its ID"), atMostArgs(1)),
	}, func(o *operator, args []string) error {
		o.query.ID = args[0]
		return o.act(api.CloseConnection, "closed", args[0])
	})
	o.completeArgument(connectionIDs)
	o.acceptYes()
	return o.cmd
}
