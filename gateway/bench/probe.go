package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

// probeWait is how long a queue gets to show that it has a message.
const probeWait = 300 * time.Millisecond

// ErrForeign says that the destination has messages that a run would destroy.
var ErrForeign = errors.New("the destination has messages that are not from a benchmark; choose another")

// Probe looks at the first message of a queue, and acknowledges nothing. It fails with
// ErrForeign if that is not one of a benchmark. Many destinations have names of their own,
// and over AMQP a run accepts only what it has checked, so neither is probed.
func Probe(ctx context.Context, options Options) error {
	options = options.withDefaults()
	if err := options.validate(); err != nil || options.FanOut || options.Destinations > 0 || options.isAMQP() {
		return err
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	r := newRun(options, end)
	conn, err := r.dial(ctx)
	if err != nil {
		return err
	}
	waiting, cancel := r.patience(ctx, "SUBSCRIBE")
	defer cancel()
	var foreign bool
	look := func(f *frame.Frame) error {
		_, err := r.bodies.check(f.Body)
		foreign = foreign || f.Command == frame.Message && errors.Is(err, ErrCorrupt)
		return nil
	}
	receipt := conn.NewReceipt()
	headers := append(r.server.prefetch(1, r.BodySize), receipt, client.Header{Name: "ack", Value: "client-individual"})
	conn.Subscribe("bench-probe", r.Destination, append(headers, r.SubscribeHeaders...)...)
	if err := conn.AwaitReceipt(waiting, receipt, look); err != nil {
		return err
	}
	brief, stop := context.WithTimeout(waiting, probeWait)
	defer stop()
	if f, err := conn.ReadContext(brief); err == nil {
		_ = look(f)
	} else if brief.Err() == nil {
		return err
	}
	if err := conn.Disconnect(waiting); err != nil {
		return err
	}
	if foreign {
		return fmt.Errorf("%s: %w", r.Destination, ErrForeign)
	}
	return nil
}
