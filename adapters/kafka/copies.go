package kafka

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/progress"
	"jmsgate/adapters/kafka/internal/record"
)

var errNotYet = errors.New("the Kafka partition cannot be read at that offset now")

// chunkAt reads the log, and puts the copies of held messages in the places of their originals.
func (p *part) chunkAt(ctx context.Context, offset int64) (*fetch.Chunk, error) {
	chunk, err := p.log.Read(ctx, offset)
	if chunk == nil {
		return nil, err
	}
	p.claim.ledger.mu.Lock()
	missing := p.firstMissing(chunk, offset)
	held, _ := p.progress.Copy(missing)
	p.claim.ledger.mu.Unlock()
	switch missing {
	case chunk.Next:
		return chunk, nil
	case offset:
		return p.readCopy(ctx, offset, held)
	}
	before := chunk.Records[:len(chunk.Records)-len(chunk.Since(missing))]
	return &fetch.Chunk{From: chunk.From, Next: missing, Records: before, Expired: chunk.Expired}, nil
}

// firstMissing finds an offset that has a copy and no original, or returns the chunk's end.
func (p *part) firstMissing(chunk *fetch.Chunk, offset int64) int64 {
	if !p.progress.HasCopies() {
		return chunk.Next
	}
	for _, r := range chunk.Since(offset) {
		if copied := p.progress.NextCopied(offset, r.Offset); copied < r.Offset {
			return copied
		}
		offset = r.Offset + 1
	}
	return p.progress.NextCopied(offset, chunk.Next)
}

func (p *part) mustChunkAt(ctx context.Context, offset int64) (*fetch.Chunk, error) {
	chunk, err := p.chunkAt(ctx, offset)
	if chunk == nil && err == nil {
		err = errNotYet
	}
	return chunk, err
}

func (p *part) readCopy(ctx context.Context, offset int64, held progress.Copy) (*fetch.Chunk, error) {
	log := p.claim.store.backend.held()
	log.Expect(held.Offset + 1)
	chunk, err := log.Read(ctx, held.Offset)
	if chunk == nil {
		return nil, errors.Join(err, errNotYet)
	}
	records := chunk.Since(held.Offset)
	if len(records) == 0 || string(records[0].Key) != held.Key {
		return &fetch.Chunk{From: offset, Next: offset + 1, Expired: true}, nil
	}
	r, err := record.Unpack(records[0].Value)
	if err != nil {
		return nil, fmt.Errorf("offset %d of topic %s: %w", held.Offset, log.Topic, err)
	}
	r.Topic, r.Partition, r.Offset = p.log.Topic, p.log.Number, offset
	return &fetch.Chunk{From: offset, Next: offset + 1, Records: []*kgo.Record{r}}, nil
}

// copyOut writes the copies first and then notes them, so a crash in between
// leaves a copy that nothing deletes. Each has a key of its own, lest compaction
// replace it with that of a deposed gateway.
func (p *part) copyOut(ctx context.Context, records []*kgo.Record) error {
	b, offsets := p.claim.store.backend, map[*kgo.Record]int64{}
	for _, r := range records {
		offsets[&kgo.Record{Topic: b.heldTopic(), Key: []byte(rand.Text()), Value: record.Pack(r)}] = r.Offset
	}
	results := b.sender.Load().ProduceSync(ctx, slices.Collect(maps.Keys(offsets))...)
	p.claim.ledger.mu.Lock()
	defer p.claim.ledger.mu.Unlock()
	for _, result := range results {
		if result.Err == nil {
			p.progress.SetCopy(offsets[result.Record], progress.Copy{Offset: result.Record.Offset, Key: string(result.Record.Key)})
			p.claim.ledger.touch(p)
		}
	}
	return results.FirstErr()
}
