package kafka

import (
	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/progress"
	"jmsgate/adapters/kafka/internal/table"
	"jmsgate/semantics"
)

// A handle's token has the index of a part, and below that an offset.
const offsetBits = 44

// part is one partition of a claim. What changes is under the ledger's lock.
type part struct {
	claim       *claim
	index       int
	log         *fetch.Use
	destination semantics.Destination
	group, key  string // of its rows

	progress *progress.Progress
	dirty    bool
	// begun says that the store had started here, so that what is missing at the log's start was lost.
	begun bool
	// limit is where a collection stopped taking records.
	limit int64
	// leased is past the offsets that have a position.
	leased int64
	echo   echo
	hold   hold
}

func (p *part) into(rows table.Changes) progress.Put {
	return func(name string, value []byte) { rows[table.Key{Group: p.group, Item: p.key + " " + name}] = value }
}

func (p *part) token(offset int64) uint64 { return uint64(p.index)<<offsetBits | uint64(offset) }

// entry is called under the ledger's lock.
func (p *part) entry(s span, offset int64, m *semantics.Message) semantics.Entry {
	handle := semantics.Handle{Position: s.at(offset), Token: p.token(offset)}
	return semantics.Entry{Handle: handle, Message: m, Attempts: p.progress.Attempts(offset)}
}

// locate is called under the ledger's lock. It returns no part once the claim has ended.
func (c *claim) locate(h semantics.Handle) (p *part, offset int64) {
	if index := int(h.Token >> offsetBits); index < len(c.parts) {
		return c.parts[index], int64(h.Token & (1<<offsetBits - 1))
	}
	return nil, 0
}
