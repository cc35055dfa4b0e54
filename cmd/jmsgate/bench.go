package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"jmsgate/gateway/bench"
)

type benchFlags struct {
	clientFlags
	options          bench.Options
	headers          headerFlags
	subscribeHeaders headerFlags
	json             bool
}

func newBenchCommand() *cobra.Command {
	var f benchFlags
	cmd := &cobra.Command{
		Use:   "bench [DEST]",
		Short: "Put load on any STOMP or AMQP 1.0 server, and check every delivery",
		Long: "Send to DEST (default " + bench.DefaultDestination + "), receive it all again, and print the rate and\n" +
			"latency from end to end. A message that is lost, repeated, out of order, damaged or\n" +
			"delivered against a selector fails the run. Nothing else may use DEST meanwhile.",
		Example: "  jmsgate bench --persistent --producers 4 --receipts 500 --consumers 4 --ack client-individual\n" +
			"  jmsgate bench /topic/bench --consumers 200 --selectors\n" +
			"  jmsgate bench --rate 1000 --duration 30s --json",
		Args: atMostArgs(1),
		RunE: f.run,
	}
	f.addWithURL(cmd, defaultURL, "the server's `URL`: stomp://, stomp+tls://, ws://, wss://, amqp:// or amqps://")
	f.addLoadFlags(cmd)
	f.addFeatureFlags(cmd)
	f.headers.addTo(cmd, "add the header `name:value` to each SEND; may be repeated")
	cmd.Flags().StringArrayVar((*[]string)(&f.subscribeHeaders), "subscribe-header", nil, "add the header `name:value` to each SUBSCRIBE; may be repeated")
	cmd.Flags().StringVar(&f.options.Connect.Host, "vhost", "", "the virtual `host`, for RabbitMQ (default /)")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the result as JSON")
	return cmd
}

func (f *benchFlags) addLoadFlags(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.options
	flags.IntVar(&o.Producers, "producers", 1, "sending connections")
	flags.IntVar(&o.Consumers, "consumers", 1, "receiving connections")
	flags.IntVar(&o.BodySize, "size", bench.DefaultBodySize, fmt.Sprintf("`bytes` in a body, at least %d", bench.MinBodySize))
	flags.BoolVar(&o.Persistent, "persistent", false, "send persistent messages")
	flags.IntVar(&o.Receipts, "receipts", 0, "receipts that each producer may have outstanding (default none asked for)")
	flags.IntVar(&o.Transaction, "transaction", 0, "send in transactions of `N` messages; --receipts then counts commits (default 1)")
	flags.StringVar(&o.Ack, "ack", bench.DefaultAck, "ack `mode`: auto, client or client-individual")
	flags.IntVar(&o.Prefetch, "prefetch", bench.DefaultPrefetch, "unacknowledged messages for each consumer; not with --ack auto")
	flags.BoolVar(&o.Selectors, "selectors", false, "give each consumer a selector that matches its share of the messages")
	flags.IntVar(&o.Groups, "groups", 0, "give each producer `N` message groups, and check that each keeps its order and its consumer")
	flags.IntVar(&o.Patterns, "patterns", 0, "share `N` wildcard subscriptions below the topic DEST among the consumers")
	flags.BoolVar(&o.Requests, "requests", false, "have each producer wait for a reply on a temporary queue; the consumers reply")
	flags.IntVar(&o.Browse, "browse", 0, "fill the queue with `N` messages, measure browsing it, and empty it")
	flags.BoolVar(&o.FanOut, "fan-out", false, "expect each message at every consumer, as is the default for /topic/")
	flags.IntVar(&o.Window, "window", 0, "messages that may be sent and not yet delivered (default 10000, or 32 MiB)")
	flags.Float64Var(&o.Rate, "rate", 0, "messages a second from all producers (default as many as possible)")
	flags.Int64Var(&o.Count, "count", 0, "stop after this many messages")
	flags.DurationVar(&o.Duration, "duration", 0, fmt.Sprintf("stop after this long (default %v, unless --count is given)", bench.DefaultDuration))
	flags.DurationVar(&o.WarmUp, "warm-up", 0, "send for this long before measuring")
	flags.DurationVar(&o.Timeout, "timeout", bench.DefaultTimeout, "fail when nothing has moved for this long")
}

func (f *benchFlags) addFeatureFlags(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.options
	flags.BoolVar(&o.Compressible, "compressible", false, "fill the bodies with JSON, not random bytes")
	flags.IntVar(&o.Properties, "properties", 0, "put `N` properties on each message, and check them")
	flags.StringVar(&o.Match, "match", "equal", "the `form` of --selectors: equal, like or range")
	flags.IntVar(&o.Destinations, "destinations", 0, "send to `N` destinations below DEST in turn, shared among the consumers")
	flags.BoolVar(&o.Durable, "durable", false, "give each consumer a durable subscription to the topic DEST, and delete it afterwards")
	flags.BoolVar(&o.Priorities, "priorities", false, "send with each priority in turn, and check the order within each")
	flags.DurationVar(&o.Delay, "delay", 0, "delay each message, and check that none comes early")
	flags.BoolVar(&o.Nack, "nack", false, "refuse each message once, and check that it comes again")
	flags.StringVar(&o.Only, "only", "", "do one `half` of a run: send --count messages, or receive those that the same flags sent")
}

func (f *benchFlags) run(cmd *cobra.Command, args []string) error {
	options, err := f.benchOptions()
	if err != nil {
		return err
	}
	if len(args) == 1 {
		options.Destination = args[0]
	}
	if err := bench.Probe(cmd.Context(), options); err != nil {
		return withServeHint(err)
	}
	result, err := bench.Run(cmd.Context(), options)
	if err != nil {
		return withServeHint(err)
	}
	if f.json {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(result)
	}
	return printBenchResult(cmd.OutOrStdout(), result)
}

func (f *benchFlags) benchOptions() (o bench.Options, err error) {
	o = f.options
	// The package would take a zero as a wish for its default.
	if o.Producers == 0 || o.Consumers == 0 || o.BodySize == 0 || o.Prefetch == 0 || o.Timeout == 0 {
		return o, errors.New("--producers, --consumers, --size, --prefetch and --timeout cannot be 0")
	}
	if o.Connect, err = f.clientFlags.options(); err != nil {
		return o, err
	}
	o.URL, o.Connect.Host = f.url, f.options.Connect.Host
	if o.SendHeaders, err = f.headers.parse("persistent", "transaction"); err != nil {
		return o, err
	}
	o.SubscribeHeaders, err = f.subscribeHeaders.parse("id", "ack")
	return o, err
}

func printBenchResult(out io.Writer, r bench.Result) error {
	var t table
	t.add("server", "%s, %s", r.Server, r.Protocol)
	t.add("sent", "%d in %.2f s: %.0f a second, %.1f MB a second", r.Messages, r.Seconds, r.MessagesPerSecond, r.MegabytesPerSecond)
	if r.TransactionsPerSecond > 0 {
		t.add("transactions", "%.0f a second", r.TransactionsPerSecond)
	}
	t.add("delivered", "%d, all checked: %.0f a second", r.Deliveries, r.DeliveriesPerSecond)
	if l := r.Latency; l != (bench.Latency{}) {
		t.add("latency ms", "p50 %.3f, p90 %.3f, p99 %.3f, p99.9 %.3f, max %.3f", l.P50, l.P90, l.P99, l.P999, l.Max)
	}
	if r.Leftovers > 0 {
		t.add("discarded", "%d from an earlier run", r.Leftovers)
	}
	return t.print(out)
}
