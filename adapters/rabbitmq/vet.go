package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"
)

var (
	errUnfit      = errors.New("takes sends, but cannot be consumed")
	errStream     = errors.New("it is a stream, from which an acknowledgement removes nothing; the gateway consumes only classic and quorum queues")
	errAutoDelete = errors.New("it is an auto-delete queue, which RabbitMQ would delete with its messages when the gateway's consumer pauses or leaves")
)

// declaration is how a queue was declared, as far as that is known.
type declaration struct {
	durable, autoDelete bool
	arguments           amqp.Table
	// hidden says that the user may not configure the queue, so only its type is known.
	hidden bool
}

func (d declaration) isClassic() bool { return d.arguments["x-queue-type"] == "classic" }

// unfit says why consuming from such a queue would lose messages, or returns nil.
func (d declaration) unfit(queue string) error {
	var reason error
	switch {
	case d.arguments["x-queue-type"] == "stream":
		reason = errStream
	case d.autoDelete:
		reason = errAutoDelete
	case d.arguments["x-delivery-limit"] == int64(0):
		reason = errNoReturns
	default:
		return nil
	}
	return fmt.Errorf("queue %q %w: %w", queue, errUnfit, reason)
}

var difference = regexp.MustCompile(`(?s)inequivalent arg '([^']+)' for queue .* but current is (?:none|(?:the value )?'(.*?)'(?: of type '(\w+)')?)$`)

// correct takes on the setting that the broker's complaint names. A long name cuts the complaint short.
func (d *declaration) correct(complaint string) bool {
	switch match := difference.FindStringSubmatch(complaint); {
	case strings.Contains(complaint, "- inequivalent arg 'durable'"):
		d.durable = !d.durable
	case strings.Contains(complaint, "- inequivalent arg 'auto_delete'"):
		d.autoDelete = !d.autoDelete
	case match == nil:
		return false
	case strings.HasSuffix(complaint, "is none") && match[1] == "x-queue-type":
		d.arguments[match[1]] = "classic" // without it the broker would assume its default type
	case strings.HasSuffix(complaint, "is none"):
		delete(d.arguments, match[1])
	default:
		d.arguments[match[1]] = argumentOf(match[2], match[3])
	}
	return true
}

func argumentOf(text, kind string) any {
	number, err := strconv.ParseInt(text, 10, 64)
	switch {
	case kind != "longstr" && err == nil:
		return number
	case kind == "bool":
		return text == "true"
	}
	return text
}

// learn finds out how an existing queue was declared. AMQP cannot ask, but the broker
// answers a declaration that differs with one true setting, if the user may configure the queue.
func (c *connection) learn(ctx context.Context, name string, guess declaration) (declaration, error) {
	const mostSettings = 32
	guess.arguments = maps.Clone(guess.arguments)
	for range mostSettings {
		err := c.onSpareChannel(ctx, func(ch *amqp.Channel) error {
			_, err := ch.QueueDeclare(name, guess.durable, guess.autoDelete, false, false, guess.arguments)
			return err
		})
		refusal, answered := errors.AsType[*amqp.Error](err)
		if !answered || c.IsClosed() {
			return guess, err
		}
		if guess.hidden = refusal.Code == amqp.AccessRefused; !guess.correct(refusal.Reason) {
			break
		}
		if guess.unfit(name) != nil {
			return guess, nil
		}
	}
	return guess, c.learnType(ctx, name, guess.arguments)
}

// learnType needs only the right to read. Each type of queue refuses this consumer in words of its own.
func (c *connection) learnType(ctx context.Context, name string, arguments amqp.Table) error {
	err := c.onSpareChannel(ctx, func(ch *amqp.Channel) error {
		_, err := ch.Consume(name, "", false, false, false, false, amqp.Table{"x-stream-offset": "0s"})
		return err
	})
	refusal, answered := errors.AsType[*amqp.Error](err)
	if !answered || c.IsClosed() {
		return err
	}
	switch {
	case strings.Contains(refusal.Reason, "invalid_stream_offset_arg"):
		arguments["x-queue-type"] = "stream"
	case strings.HasSuffix(refusal.Reason, "rabbit_classic_queue"):
		arguments["x-queue-type"] = "classic"
	}
	return nil
}

// firstGuess cannot make a queue that has just been deleted: no new queue may have that
// age, and only a stream compares it.
func firstGuess() declaration {
	arguments := quorumArguments()
	arguments["x-max-age"] = "0s"
	return declaration{durable: true, arguments: arguments}
}

// vet refuses to consume from a queue that would lose messages by it. It begins with
// what it last learnt, as the broker logs each wrong guess as an error.
func (s *store) vet(ctx context.Context, c *connection) error {
	guess, known := firstGuess(), s.vetted.Load()
	if known != nil && known.hidden {
		return nil
	} else if known != nil {
		guess = *known
	}
	found, err := c.learn(ctx, s.native, guess)
	if err != nil {
		return fmt.Errorf("queue %q: %w", s.native, err)
	}
	if err := found.unfit(s.native); err != nil {
		return err
	}
	if s.vetted.Store(&found); known == nil && found.risk() != "" {
		s.backend.options.Log.Warn(found.risk(), "queue", s.native)
	}
	return nil
}

// risk is empty unless consuming is allowed, and might still lose messages.
func (d declaration) risk() string {
	switch {
	case d.hidden && d.isClassic():
		return "cannot tell whether a classic queue is auto-delete, without the right to configure it; if it is, its messages are lost"
	case d.arguments["x-delivery-limit"] == int64(1):
		return "a delivery limit of 1 drops a message if the gateway crashes twice in quick succession"
	}
	return ""
}
