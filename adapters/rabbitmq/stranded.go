package rabbitmq

import (
	"context"
	"errors"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// strandedDoubt bounds each question about a lock whose node may be down.
const strandedDoubt = time.Second

// strandedLocks deals with locks whose node of the cluster is down. RabbitMQ 4.2 keeps such an
// exclusive queue, and refuses it to all, until the node starts again. So each lock has a spare.
type strandedLocks struct{ backend *Backend }

func (l strandedLocks) spareOf(lock string) string {
	o := l.backend.options
	return o.lockQueue(o.Prefix + "spare." + lock)
}

// isStranded sends the queue a message that expires at once, which RabbitMQ rejects if the queue's
// node is down. With no answer, the lock counts as held.
func (l strandedLocks) isStranded(ctx context.Context, lock string) bool {
	if l.backend.dialer.alarm.cause() != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, strandedDoubt)
	defer cancel()
	c, err := l.backend.state.link.get(ctx)
	if err != nil {
		return false
	}
	_, err = within(ctx, func() (struct{}, error) {
		out, err := openOutlet(c)
		if err != nil {
			return struct{}{}, err
		}
		defer out.ch.Close()
		return struct{}{}, out.send([]parcel{{key: lock, content: amqp.Publishing{Expiration: "0"}}})
	})
	return errors.Is(err, errRejected)
}
