package amqp_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/Azure/go-amqp"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/integration/internal/rig"
)

const coordinator = 9

func (w *wire) coordinating() *wire {
	w.attachSender(coordinator, codec.NewComposite(codec.Coordinator))
	return w
}

func control(kind codec.Descriptor, fields ...codec.Value) []byte {
	return codec.NewDescribed(codec.AMQPValue, codec.NewComposite(kind, fields...))
}

func (w *wire) declare() (id codec.Value) {
	w.t.Helper()
	kind, list := w.transfer(coordinator, control(codec.Declare), nil).Described()
	expect(w.t, kind, codec.Declared)
	return fieldsOf(list)[0]
}

func (w *wire) discharge(id, fail codec.Value) codec.Value {
	w.t.Helper()
	return w.transfer(coordinator, control(codec.Discharge, id, fail), nil)
}

func in(id, outcome codec.Value) codec.Value {
	return codec.NewComposite(codec.TransactionalState, id, outcome)
}

func (w *wire) expectRejected(state codec.Value, condition amqp.ErrCond, word string) {
	w.t.Helper()
	kind, list := state.Described()
	expect(w.t, kind, codec.Rejected)
	w.expectError(fieldsOf(list)[0], condition, word)
}

func TestATransactionIsAllOrNothing(t *testing.T) {
	onEach(t, retryAtOnce, func(t *testing.T, g *rig.Gateway) {
		w := filled(dialAsQpid(t, g), g, "a", "prefetched").coordinating()
		w.credit(1, 0, 2)
		expect(t, labels(w.receive(), w.receive()), "a prefetched")
		id := w.declare()
		w.settle(0, 0, in(id, accepted))
		expect(t, w.transfer(0, textPayload("undone"), in(id, nil)), in(id, accepted))
		expect(t, w.discharge(id, yes), accepted)
		w.settle(1, 1, released)
		expect(t, labels(w.drain(1, 2, 10)...), "a+ prefetched")

		id = w.declare()
		w.settle(2, 3, in(id, accepted))
		w.transfer(0, textPayload("done"), in(id, nil))
		expect(t, labels(w.drain(1, 12, 10)...), "")
		expect(t, w.discharge(id, no), accepted)
		w.detach(1, yes)
		w.consume(1, g.Name("q"))
		expect(t, labels(w.drain(1, 0, 10)...), "done")
	})
}

func TestARefusedSendFailsTheCommit(t *testing.T) {
	onEmbedded(t, "limits: {max_message_size: 1KiB}", func(t *testing.T, g *rig.Gateway) {
		for condition, w := range map[amqp.ErrCond]*wire{"amqp:transaction:rollback": dial(t, g), amqp.ErrCondResourceLimitExceeded: dialAsQpid(t, g)} {
			id := filled(w, g).coordinating().declare()
			w.transfer(0, textPayload("fits"), in(id, nil))
			w.transfer(0, textPayload(strings.Repeat("x", 2000)), in(id, nil))
			w.expectRejected(w.discharge(id, no), condition, "rolled back")
			expect(t, labels(w.drain(1, 0, 10)...), "")
			w.expectRejected(w.discharge(id, no), "amqp:transaction:unknown-id", "")
			w.expectRejected(w.transfer(0, textPayload("late"), in(id, nil)), "amqp:transaction:unknown-id", "")
			w.expectRejected(w.transfer(coordinator, control(codec.Declare, codec.NewBinary([]byte("xid"))), nil), amqp.ErrCondNotImplemented, "XA")
		}
	})
}

func TestACommitThatWouldLackAMessageFails(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		w := filled(dial(t, g), g).coordinating()
		w.produce(2, g.Name("q"))

		id := w.declare()
		w.transfer(0, textPayload("whole"), in(id, nil))
		w.post(2, textPayload("unfinished"), in(id, nil), true)
		w.sent++
		w.expectRejected(w.discharge(id, no), "amqp:transaction:rollback", "had not ended")
		w.detach(2, yes)

		w.produce(2, g.Name("q"))
		id = w.declare()
		w.transfer(0, textPayload("whole"), in(id, nil))
		const unknownFormat = 1 // on a settled message, so the gateway detaches the link
		w.say(codec.TransferFrame, number(2), number(w.sent), codec.NewBinary([]byte{1}), number(unknownFormat), yes)
		w.sent++
		w.post(2, textPayload("crosses the detach"), in(id, nil), false)
		w.await(codec.DetachFrame)
		w.expectRejected(w.discharge(id, no), "amqp:transaction:rollback", "had detached")
		expect(t, labels(w.drain(1, 0, 5)...), "")
	})
}

func TestAClientThatHasCommittedAheadIsStillAnsweredWhenItWaits(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		w := filled(dial(t, g), g).coordinating()
		id := w.declare()
		w.write(slices.Concat(w.transferFrame(0, textPayload("a"), in(id, nil), false), w.transferFrame(coordinator, control(codec.Discharge, id), nil, false)))
		expect(t, w.await(codec.DispositionFrame)[4], in(id, accepted))
		expect(t, w.await(codec.DispositionFrame)[4], accepted)

		id = w.declare()
		expect(t, w.transfer(0, textPayload("b"), in(id, nil)), in(id, accepted))
		expect(t, w.discharge(id, no), accepted)
		expect(t, labels(w.drain(1, 0, 5)...), "a b")
	})
}

func TestTheEndOfACoordinatorRollsBack(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		w := filled(dial(t, g), g, "a").coordinating()
		w.drain(1, 0, 1)
		id := w.declare()
		w.settle(0, 0, in(id, accepted))
		w.transfer(0, textPayload("undone"), in(id, nil))
		w.detach(coordinator, yes)
		expect(t, labels(w.drain(1, 1, 10)...), "a+")
	})
}

func TestTheCommitSettlesWhatTheClientHasNot(t *testing.T) {
	onEmbedded(t, "", func(t *testing.T, g *rig.Gateway) {
		w := filled(dial(t, g), g, "a").coordinating()
		w.drain(1, 0, 1)
		id := w.declare()
		w.say(codec.DispositionFrame, yes, number(0), nil, no, in(id, accepted))
		w.post(coordinator, control(codec.Discharge, id), nil, false)
		expect(t, w.await(codec.DispositionFrame)[:5], []codec.Value{no, number(0), number(0), yes, accepted})
	})
}
