package semantics

import (
	"errors"
	"fmt"

	"jmsgate/semantics/sized"
)

// The operations in a journal entry. Each names a store; docs/storage.md has the layout.
const (
	journalVersion = 1

	opSend = 1 // followed by a head and a body
	opCopy = 2 // of the last message
	opAck  = 3 // followed by a message's identity
	// opRecord has a record's key in place of a store's name, and is followed by its value.
	opRecord = 4
)

var errDamagedJournal = errors.New("a journal entry is damaged")

// journalOp has one of: a message to send to a store, an id to acknowledge there, and a record's value.
type journalOp struct {
	backend string
	store   Destination
	message *Message
	id      []byte
	value   []byte
}

func appendOp(dst []byte, op byte, t *target) []byte {
	dst = sized.Append(append(dst, op), []byte(t.backend.name))
	return sized.Append(append(dst, byte(t.name.Kind)), []byte(t.name.Name))
}

func encodeJournalEntry(p *plan, settled []settlement) []byte {
	out := []byte{journalVersion}
	for i := range p.parts {
		targets := p.parts[i].targets
		for _, send := range p.parts[i].batch.Sends {
			out = appendOp(out, opSend, targets[0])
			out = sized.Append(sized.Append(out, send.Message.head), send.Message.body)
			for _, t := range targets[1:len(send.To)] {
				out = appendOp(out, opCopy, t)
			}
			targets = targets[len(send.To):]
		}
		for _, record := range p.parts[i].batch.Records {
			out = sized.Append(appendOp(out, opRecord, &target{backend: p.parts[i].backend, name: Destination{Name: record.Key}}), record.Value)
		}
	}
	forEachQueue(settled, func(q *queue, e *entry) {
		// Dropping another message with the same id would be a loss; a repeat is not.
		if q.buffer == nil && !e.message.hasAmbiguousID() {
			out = sized.Append(appendOp(out, opAck, q.stored.target), e.message.identity())
		}
	})
	return out
}

func decodeJournalEntry(entry []byte) (ops []journalOp, err error) {
	if len(entry) == 0 {
		return nil, errDamagedJournal
	}
	if entry[0] != journalVersion {
		return nil, fmt.Errorf("a journal entry has format version %d, and this release reads %d", entry[0], journalVersion)
	}
	var last *Message
	for rest := entry[1:]; len(rest) > 0; {
		var backend, store, head, body []byte
		code := rest[0]
		if backend, rest = sized.Cut(rest[1:]); len(rest) == 0 {
			return nil, errDamagedJournal
		}
		kind := Kind(rest[0])
		store, rest = sized.Cut(rest[1:])
		op := journalOp{backend: string(backend), store: Destination{kind, string(store)}}
		switch {
		case code == opAck:
			op.id, rest = sized.Cut(rest)
		case code == opRecord:
			op.value, rest = sized.Cut(rest)
		case code == opCopy && last != nil:
			op.message = last
		case code == opSend:
			head, rest = sized.Cut(rest)
			body, rest = sized.Cut(rest)
			if last, err = DecodeMessage(head, body); err != nil {
				return nil, err
			}
			op.message = last
		default:
			return nil, errDamagedJournal
		}
		if rest == nil {
			return nil, errDamagedJournal
		}
		ops = append(ops, op)
	}
	return ops, nil
}
