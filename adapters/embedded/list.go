package embedded

import (
	"jmsgate/adapters/internal/cursor"
	"jmsgate/semantics"
)

// A list names some messages of a chunk, as runs, so that they can be removed
// without the chunk being read: those that are not persistent after a restart,
// and those that hold a body when their store is deleted.

// run is messages at consecutive positions with the same body id.
type run struct{ first, count, bodyID uint64 }

func isTransient(entry *semantics.Entry) bool { return !entry.Message.Persistent() }

func holdsBody(entry *semantics.Entry) bool { return entry.Token != 0 }

func appendList(dst []byte, entries []semantics.Entry, wanted func(*semantics.Entry) bool) []byte {
	for i := 0; i < len(entries); {
		first := i
		i++
		if !wanted(&entries[first]) {
			continue
		}
		for i < len(entries) && entries[i].Token == entries[first].Token && wanted(&entries[i]) {
			i++
		}
		dst = appendNumbers(dst, uint64(len(entries)-1-first), uint64(i-first), entries[first].Token)
	}
	return dst
}

func parseList(dst []run, last uint64, value []byte) ([]run, error) {
	p := parser{rest: value}
	for p.more() {
		beforeLast, count, bodyID := p.number(), p.number(), p.number()
		if beforeLast > last%cursor.PageSize || count > beforeLast+1 {
			return nil, errDamaged
		}
		dst = append(dst, run{last - beforeLast, count, bodyID})
	}
	return dst, p.finish()
}
