package kafka

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/kafka/internal/record"
	"jmsgate/semantics"
)

// store is a queue, a topic, a private store or a collection.
type store struct {
	backend *Backend
	name    semantics.Destination
	spec    topicSpec // zero for a collection
	limit   int
	keyed   bool // the topic is compacted, and so refuses a record without a key

	deleted   atomic.Bool
	repairing atomic.Bool
	claim     *claim // the latest; under the name's turn
	reader    *claim // the one that is being read; under the ledger's lock
	census    census
}

func (s *store) collects() bool { return s.spec.name == "" }

// Accepts implements semantics.Store.
func (s *store) Accepts(m *semantics.Message) error {
	switch {
	case s.collects():
		return errors.New("a collection takes no sends")
	case m.BodySize() > s.backend.MaxMessageSize:
		return fmt.Errorf("the body has %d bytes, and the limit is %d", m.BodySize(), s.backend.MaxMessageSize)
	case s.keyed && !record.Grouped(m):
		return fmt.Errorf("the Kafka topic %s is compacted, so a message needs a JMSXGroupID as its key", s.spec.name)
	case record.MostSize(m) > s.limit:
		if size := record.Size(s.recordOf(m, new(record.Encoder))); size > s.limit {
			return fmt.Errorf("the message takes %d bytes with its headers, and the Kafka topic %s takes %d (%s)", size, s.spec.name, s.limit, maxMessageBytes)
		}
	}
	return nil
}

func (s *store) recordOf(m *semantics.Message, encoder *record.Encoder) (r *kgo.Record) {
	if s.name.Kind == semantics.Private {
		r = encoder.Private(m)
	} else {
		r = encoder.Public(m)
	}
	r.Topic = s.spec.name
	return r
}

// repair follows a send that found the topic gone.
func (s *store) repair() {
	if b := s.backend; !s.repairing.Swap(true) {
		b.background(func() {
			defer s.repairing.Store(false)
			ctx, cancel := b.call()
			defer cancel()
			endTurn, err := b.takeTurn(ctx, s.name)
			if err != nil {
				return
			}
			defer endTurn()
			if !s.deleted.Load() {
				if _, err = b.declare(ctx, s.name); err == nil {
					b.sender.Load().stale.Store(true)
				}
				b.Log.Warn("a Kafka topic was deleted while in use", "topic", s.spec.name, "made again", err == nil)
			}
		})
	}
}
