package main

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"jmsgate/cmd/jmsgate/internal/pipe"
	"jmsgate/cmd/jmsgate/internal/screen"
	"jmsgate/gateway/stomp/client"
)

type receiveFlags struct {
	clientFlags
	headers   headerFlags
	selector  string
	count     int
	timeout   time.Duration
	json, raw bool
}

func newReceiveCommand() *cobra.Command {
	var f receiveFlags
	cmd := &cobra.Command{
		Use:   "receive DEST",
		Short: "Print messages, and acknowledge those that were printed",
		Long: "Print the messages of /queue/NAME or /topic/NAME until --count, --timeout or Ctrl-C.\n" +
			"A message is acknowledged only after it has been printed.",
		Example: "  jmsgate receive /queue/orders --count 1\n" +
			"  jmsgate receive /queue/orders --selector \"region = 'EU'\" --timeout 5s --json\n" +
			"  jmsgate receive '/topic/prices.>' -H subscription-name:billing -H durable:true -H shared:true",
		Args: cobra.MatchAll(destinationArg, atMostArgs(1)),
		RunE: f.run,
	}
	f.addTo(cmd)
	cmd.ValidArgsFunction = firstArgument(f.completion(destinationNames))
	f.headers.addTo(cmd, "subscribe with the header `name:value`; may be repeated")
	flags := cmd.Flags()
	flags.StringVar(&f.selector, "selector", "", "take only messages that match this JMS `SELECTOR`")
	flags.IntVar(&f.count, "count", 0, "stop after `N` messages; fewer are an error")
	flags.DurationVar(&f.timeout, "timeout", 0, "stop when no message has come for this long, such as 5s")
	flags.BoolVar(&f.json, "json", false, "print each message, with its headers, as a line of JSON")
	flags.BoolVar(&f.raw, "raw", false, "add no newline after text, and escape nothing for a terminal")
	return cmd
}

func (f *receiveFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.validate(cmd); err != nil {
		return err
	}
	headers, err := f.subscribeHeaders()
	if err != nil {
		return err
	}
	// The client id belongs to the connection, not to the subscription.
	var connectHeaders []client.Header
	if i := slices.IndexFunc(headers, headerNamed("client-id")); i >= 0 {
		connectHeaders = append(connectHeaders, headers[i])
		headers = slices.Delete(headers, i, i+1)
	}
	conn, err := f.dial(cmd.Context(), connectHeaders...)
	if err != nil {
		return err
	}
	request := pipe.Request{Destination: args[0], Headers: headers, Format: f.format(cmd.OutOrStdout()), Count: f.count, Timeout: f.timeout}
	return pipe.Receive(cmd.Context(), conn, request, cmd.OutOrStdout())
}

func (f *receiveFlags) validate(cmd *cobra.Command) error {
	switch {
	case cmd.Flags().Changed("count") && f.count < 1:
		return errors.New("--count must be at least 1; leave it out for no limit")
	case cmd.Flags().Changed("timeout") && f.timeout <= 0:
		return errors.New("--timeout must be more than 0; leave it out to wait for good")
	case f.json && f.raw:
		return errors.New("give --json or --raw, not both")
	}
	return nil
}

func (f *receiveFlags) subscribeHeaders() ([]client.Header, error) {
	reserved := []string{"id", "ack", "prefetch-count", "activemq.prefetchSize"}
	if f.selector == "" {
		return f.headers.parse(reserved...)
	}
	headers, err := f.headers.parse(append(reserved, "selector")...)
	return append(headers, client.Header{Name: "selector", Value: f.selector}), err
}

func (f *receiveFlags) format(out io.Writer) pipe.Format {
	switch {
	case f.json:
		return pipe.JSON
	case f.raw:
		return pipe.Raw
	case screen.IsTerminal(out):
		return pipe.Escaped
	}
	return pipe.Plain
}
