package semantics

import (
	"bytes"
	"strings"
	"testing"

	"jmsgate/semantics/sized"
)

func textMessage(id string) *Message {
	return (&Draft{DestinationKind: Queue, DestinationName: []byte("q"), ID: []byte(id), BodyKind: TextBody, Body: []byte("body")}).Message()
}

// sampleEntry sends one message to two stores and one on another backend, and acknowledges a third.
func sampleEntry() []byte {
	near, far := &backend{name: "near"}, &backend{name: "far"}
	var p plan
	first := textMessage("ID:1")
	p.send(first, &target{backend: near, name: Destination{Queue, "a"}}, false)
	p.send(first, &target{backend: near, name: Destination{Private, "b"}}, false)
	p.send(textMessage("ID:2"), &target{backend: far, name: Destination{Topic, "c"}}, false)
	source := &queue{stored: &storedQueue{target: &target{backend: far, name: Destination{Queue, "d"}}}}
	return sized.Append(appendOp(encodeJournalEntry(&p, nil), opAck, source.stored.target), []byte("ID:3"))
}

func TestAJournalEntryDecodesToItsOperations(t *testing.T) {
	ops, err := decodeJournalEntry(sampleEntry())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, op := range ops {
		what := "ack " + string(op.id)
		if op.message != nil {
			what = "send " + string(op.message.ID()) + " " + string(op.message.Body())
		}
		got = append(got, what+" "+op.backend+" "+op.store.Name)
	}
	const want = "send ID:1 body near a, send ID:1 body near b, send ID:2 body far c, ack ID:3 far d"
	if joined := strings.Join(got, ", "); joined != want {
		t.Errorf("got %s, want %s", joined, want)
	}
}

func TestAJournalEntryOfAnotherVersionIsRefused(t *testing.T) {
	entry := sampleEntry()
	entry[0]++
	if _, err := decodeJournalEntry(entry); err == nil || !strings.Contains(err.Error(), "version") {
		t.Errorf("got %v", err)
	}
}

// A replay uses what the parser accepts without checking it again.
func FuzzDecodeJournalEntry(f *testing.F) {
	for seed := sampleEntry(); len(seed) > 0; seed = seed[:len(seed)-1] {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, entry []byte) {
		ops, err := decodeJournalEntry(entry)
		if err != nil {
			return
		}
		again := []byte{journalVersion}
		for _, op := range ops {
			to := &target{backend: &backend{name: op.backend}, name: op.store}
			switch {
			case op.message == nil:
				again = sized.Append(appendOp(again, opAck, to), op.id)
			case !op.message.HasBody():
				t.Fatalf("a send to %s lacks its body", op.store)
			default:
				op.message.Unpack(new(Draft))
				again = sized.Append(sized.Append(appendOp(again, opSend, to), op.message.Head()), op.message.Body())
			}
		}
		same, err := decodeJournalEntry(again)
		if err != nil || len(same) != len(ops) {
			t.Fatalf("encoded again, %d operations became %d: %v", len(ops), len(same), err)
		}
		for i, op := range ops {
			if same[i].backend != op.backend || same[i].store != op.store || !bytes.Equal(same[i].id, op.id) {
				t.Errorf("encoded again, %v became %v", op, same[i])
			}
		}
	})
}
