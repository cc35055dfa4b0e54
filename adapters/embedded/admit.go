package embedded

import (
	"errors"
	"fmt"

	"jmsgate/semantics"
)

var (
	errForeign = errors.New("the batch names a store of another backend")
	errNoBody  = errors.New("a message was sent without its body")
)

// admitGroup decides which of the first requests are refused, and gives the
// messages of the others their positions. It writes nothing.
func (w *writer) admitGroup(requests []request) (group []request) {
	var taken uint64
	w.db.space.forget()
	for i := range requests {
		r := &requests[i]
		if r.remove != nil || taken >= groupSize {
			return requests[:i]
		}
		if r.batch == nil {
			continue
		}
		size, err := w.admit(r.batch)
		if err != nil {
			r.err = refusal(err)
			continue
		}
		taken += size
		for j := range r.batch.Sends {
			w.place(&r.batch.Sends[j])
		}
	}
	return requests
}

// admit returns about how many bytes the batch's messages take on disk.
func (w *writer) admit(batch *semantics.Batch) (size uint64, err error) {
	if !w.ownsSources(batch) {
		return 0, errForeign
	}
	allMoved := true
	for i := range batch.Sends {
		send := &batch.Sends[i]
		if err := w.checkSend(send); err != nil {
			return 0, err
		}
		size += storedSize(send.Message, liveCopies(send))
		allMoved = allMoved && send.Moved
	}
	if size > 0 {
		err = w.db.space.take(size, allMoved)
	}
	if err != nil {
		w.trimmer.hurry()
	}
	return size, err
}

func (w *writer) checkSend(send *semantics.Send) error {
	if !send.Message.HasBody() {
		return errNoBody
	}
	if size := send.Message.BodySize(); size > maxMessageSize {
		return fmt.Errorf("a body has %d bytes; the embedded store's limit is %d", size, maxMessageSize)
	}
	for _, to := range send.To {
		if s, ok := to.(*store); !ok || s.backend != w.backend {
			return errForeign
		}
	}
	return nil
}

func (w *writer) ownsSources(batch *semantics.Batch) bool {
	for i := range batch.Acks {
		if !w.owns(batch.Acks[i].Source) {
			return false
		}
	}
	for i := range batch.Marks {
		if !w.owns(batch.Marks[i].Source) {
			return false
		}
	}
	return true
}

func (w *writer) owns(from semantics.Source) bool {
	claim, ok := from.(*source)
	return ok && claim.store.backend == w.backend
}

func liveCopies(send *semantics.Send) (copies uint64) {
	for _, to := range send.To {
		if !to.(*store).deleted {
			copies++
		}
	}
	return copies
}

func storedSize(message *semantics.Message, copies uint64) uint64 {
	head, body := uint64(len(message.Head())), uint64(len(message.Body()))
	if storedApart(body, copies) {
		return copies*head + body
	}
	return copies * (head + body)
}
