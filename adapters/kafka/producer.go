package kafka

import (
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/kafka/internal/fetch"
)

// producer is a client that writes to stores. kgo refuses a topic that was made again
// until it forgets the old one. But should it forget one that lives on, it numbers its
// batches from 0 again, and Kafka may confirm one as a duplicate without storing it.
// So it forgets only what this gateway has deleted, and in any doubt is replaced.
type producer struct {
	*kgo.Client
	// stale says that it is to be replaced before it is given more.
	stale atomic.Bool

	mu       sync.Mutex
	topicIDs map[string][16]byte
}

func (c *cluster) newProducer(more ...kgo.Opt) (*producer, error) {
	client, err := c.newClient(more...)
	if err != nil {
		return nil, err
	}
	return &producer{Client: client, topicIDs: map[string][16]byte{}}, nil
}

// meet notes the topics of some sends, and reports whether one is new to the producer.
func (p *producer) meet(reader *fetch.Reader, sends []send) (first bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, s := range sends {
		if i > 0 && s.to == sends[i-1].to {
			continue
		}
		id := reader.IDOf(s.to.spec.name)
		if last, met := p.topicIDs[s.to.spec.name]; !met {
			p.topicIDs[s.to.spec.name], first = id, true
		} else if last != id {
			p.stale.Store(true)
		}
	}
	return first
}

// forget follows the deletion of a topic, for which kgo would otherwise ask for ever.
func (p *producer) forget(topic string) {
	p.PurgeTopicsFromProducing(topic)
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.topicIDs, topic)
}
