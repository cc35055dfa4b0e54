package main

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jmsgate/cmd/jmsgate/internal/pipe"
	"jmsgate/gateway/stomp/client"
)

type sendFlags struct {
	clientFlags
	headers headerFlags
	delay   time.Duration
	lines   bool
}

func newSendCommand() *cobra.Command {
	var f sendFlags
	cmd := &cobra.Command{
		Use:   "send DEST [BODY]",
		Short: "Send a message, and wait for its confirmation",
		Long: "Send BODY, or else standard input, to /queue/NAME or /topic/NAME.\n" +
			"Exit status 0 means that the server has confirmed all of it.",
		Example: "  jmsgate send /queue/orders hello -H priority:7 -H region:EU\n" +
			"  jmsgate send /queue/reminders --delay 30m < reminder.json\n" +
			"  jmsgate send /queue/orders --lines < orders.jsonl",
		Args: cobra.MatchAll(destinationArg, atMostArgs(2)),
		RunE: f.run,
	}
	f.addTo(cmd)
	cmd.ValidArgsFunction = firstArgument(f.completion(destinationNames))
	f.headers.addTo(cmd, "add the header `name:value`; may be repeated")
	cmd.Flags().DurationVar(&f.delay, "delay", 0, "deliver no sooner than this, such as 90s or 30m")
	cmd.Flags().BoolVar(&f.lines, "lines", false, "send each line as a message of its own")
	return cmd
}

func (f *sendFlags) run(cmd *cobra.Command, args []string) error {
	headers, err := f.messageHeaders()
	if err != nil {
		return err
	}
	input := cmd.InOrStdin()
	if len(args) == 2 {
		input = strings.NewReader(args[1])
	}
	conn, err := f.dial(cmd.Context())
	if err != nil {
		return err
	}
	to := pipe.Target{Destination: args[0], Headers: headers}
	if f.lines {
		return pipe.SendLines(cmd.Context(), conn, to, input)
	}
	return pipe.Send(cmd.Context(), conn, to, input)
}

func (f *sendFlags) messageHeaders() ([]client.Header, error) {
	if f.delay < 0 {
		return nil, errors.New("--delay must not be negative")
	}
	if f.delay == 0 {
		return f.headers.parse()
	}
	headers, err := f.headers.parse("delivery-delay", "delivery-time")
	millis := int64((f.delay-1)/time.Millisecond) + 1 // rounded up: never early
	return append(headers, client.Header{Name: "delivery-delay", Value: strconv.FormatInt(millis, 10)}), err
}
