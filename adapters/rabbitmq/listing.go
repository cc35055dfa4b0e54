package rabbitmq

import (
	"errors"

	"jmsgate/semantics"
)

// Inspect passes on a backend that makes no lasting queue, for NativeNames and DepthAt.
// To read the state publishes it again, unchanged. It does not call look if no gateway has run.
func Inspect(o Options, look func(*Backend) error) error {
	o.Create = false
	b, err := Open(o)
	if errors.Is(err, errNoQueue) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(look(b), b.Close())
}

// NativeNames gives the name that each listed queue last had, or "" if that was not noted.
func (b *Backend) NativeNames() (map[semantics.Destination]string, error) {
	queues, err := b.stateUnder(listKey(semantics.Destination{Kind: semantics.Queue}), "")
	names := map[semantics.Destination]string{}
	for name, native := range queues {
		names[semantics.Destination{Kind: semantics.Queue, Name: name}] = string(native)
	}
	return names, err
}

// DepthAt counts the messages of a queue under the name that NativeNames gave.
func (b *Backend) DepthAt(queue semantics.Destination, native string) (int64, error) {
	stat, err := (&store{route: route{backend: b, name: queue, native: native}}).Stat()
	return stat.Depth, err
}

// Unlist takes a queue off the list, and leaves it in the broker.
func (b *Backend) Unlist(queue semantics.Destination) error { return b.state.note(listKey(queue), nil) }
