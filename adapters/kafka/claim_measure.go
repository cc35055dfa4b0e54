package kafka

import (
	"context"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/progress"
	"jmsgate/adapters/kafka/internal/table"
)

func (c *claim) allParts() []*part {
	c.ledger.mu.Lock()
	defer c.ledger.mu.Unlock()
	return c.parts
}

func (b *Backend) ends(ctx context.Context, parts []*part) (map[fetch.Partition]int64, error) {
	var logs []*fetch.Log
	for _, p := range parts {
		logs = append(logs, p.log.Log)
	}
	return b.reader.Measure(ctx, logs...)
}

// measure makes the first Read show all that is there. A cursor that is past the
// end of a log that has lost records would skip new ones, so it starts again.
func (c *claim) measure(ctx context.Context) error {
	if c.onlyLooks() { // Stat measures
		return nil
	}
	ends, err := c.store.backend.ends(ctx, c.allParts())
	if err != nil {
		return err
	}
	var rewound []*part
	c.ledger.mu.Lock()
	for _, p := range c.parts {
		if end, ok := ends[p.log.Partition]; ok && p.progress.End() > end {
			rewound = append(rewound, p)
		}
	}
	c.ledger.mu.Unlock()
	for _, p := range rewound {
		if err := p.rewind(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (p *part) rewind(ctx context.Context) error {
	c, b := p.claim, p.claim.store.backend
	b.Log.Error("a Kafka partition ends before what was acknowledged in it, and is read again", "topic", p.log.Topic, "partition", p.log.Number)
	rows, err := b.group(ctx, p.group, p.key+" ")
	if err != nil {
		return err
	}
	stale := table.Changes{}
	for item := range rows {
		stale[table.Key{Group: p.group, Item: item}] = nil
	}
	c.save(stale)
	c.ledger.mu.Lock()
	defer c.ledger.mu.Unlock()
	p.progress, p.begun = progress.New(), false
	return nil
}
