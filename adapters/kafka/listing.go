package kafka

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/table"
	"jmsgate/semantics"
)

// Inspect passes on a backend that writes nothing, and serves only NativeNames and
// DepthAt. It does not call look if no gateway has run.
func Inspect(o Options, look func(*Backend) error) error {
	c, err := connect(o)
	if err != nil {
		return err
	}
	defer c.disconnect()
	b := &Backend{cluster: c, callbacks: newCallbacks(), calls: context.Background()}
	b.ledger = newLedger(b.callbacks)
	ctx, cancel := b.call()
	defer cancel()
	state, err := c.reader.Lookup(ctx, c.stateTopic())
	held, heldErr := c.reader.Lookup(ctx, c.heldTopic())
	if err := errors.Join(err, heldErr); errors.Is(err, kerr.UnknownTopicOrPartition) {
		return nil
	} else if err != nil {
		return err
	}
	b.state = table.Open(c.reader, partitionsOf(state)[0])
	defer b.state.Close()
	b.held = sync.OnceValue(func() *fetch.Use { return c.reader.Use(partitionsOf(held)[0], func() {}) })
	return look(b)
}

// NativeNames gives the topic that each listed queue last had.
func (b *Backend) NativeNames() (map[semantics.Destination]string, error) {
	ctx, cancel := b.call()
	defer cancel()
	rows, err := b.group(ctx, storeRows, "")
	names := map[semantics.Destination]string{}
	for text, value := range rows {
		e, err := parseEntry(value)
		if err != nil {
			return nil, err
		}
		if name, isQueue := strings.CutPrefix(text, semantics.Queue.Prefix()); isQueue && !e.Deleted {
			names[semantics.Destination{Kind: semantics.Queue, Name: name}] = e.Topic
		}
	}
	return names, err
}

// DepthAt counts what a queue has not consumed in the topic that NativeNames gave.
func (b *Backend) DepthAt(queue semantics.Destination, topic string) (int64, error) {
	ctx, cancel := b.call()
	defer cancel()
	if _, err := b.reader.Lookup(ctx, topic); errors.Is(err, kerr.UnknownTopicOrPartition) {
		return 0, nil
	}
	stat, err := (&store{backend: b, name: queue, spec: topicSpec{name: topic}}).Stat()
	return stat.Depth, err
}

// Unlist takes a queue off the list, and keeps its place in its topic.
func (b *Backend) Unlist(queue semantics.Destination) error {
	ctx, cancel := b.call()
	defer cancel()
	e, err := b.readEntry(ctx, queue)
	if err != nil {
		return err
	}
	e.Deleted = true
	return b.write(table.Changes{entryKey(queue): e.encode()})
}

// Warnings names each native_name that is not a topic yet, as it may be mistyped.
func Warnings(o Options, needs semantics.Needs) (warnings []string, err error) {
	c, err := connect(o)
	if err != nil {
		return nil, err
	}
	defer c.disconnect()
	ctx, cancel := context.WithTimeout(context.Background(), c.Timeout)
	defer cancel()
	for _, d := range needs.Stores {
		topic := c.nativeNameOf(d)
		if topic == "" {
			continue
		}
		if _, err := c.reader.Lookup(ctx, topic); errors.Is(err, kerr.UnknownTopicOrPartition) {
			warnings = append(warnings, fmt.Sprintf("%s: its native_name %q is not a topic yet; its first use would make it", d, topic))
		} else if err != nil {
			return nil, err
		}
	}
	return warnings, nil
}
