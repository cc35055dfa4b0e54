package adaptertest

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"jmsgate/semantics"
)

func (r *Rig) expectState(prefix string, want map[string][]byte) {
	r.Helper()
	if got := r.State(prefix); !maps.EqualFunc(got, want, bytes.Equal) {
		r.Fatalf("there are %d records under %q, want %d: %.500s, want %.500s", len(got), prefix, len(want), fmt.Sprintf("%q", got), fmt.Sprintf("%q", want))
	}
}

func stateRecords(r *Rig) {
	r.Apply(&semantics.Batch{Records: []semantics.Record{
		{Key: "sub/a", Value: []byte("old")},
		{Key: "sub/b", Value: []byte("doomed")},
		{Key: "sub/empty", Value: []byte{}},
		{Key: "sub0", Value: []byte("next door")},
		{Key: "\xff\xff\x00", Value: []byte{0, 0xff}},
	}})
	r.Apply(&semantics.Batch{Records: []semantics.Record{{Key: "sub/a", Value: []byte("new")}, {Key: "sub/b"}, {Key: "never"}}})
	check := func() {
		r.expectState("sub/", map[string][]byte{"sub/a": []byte("new"), "sub/empty": {}})
		r.expectState("\xff\xff", map[string][]byte{"\xff\xff\x00": {0, 0xff}})
		r.expectState("none", nil)
		if all := r.State(""); len(all) != 4 {
			r.Fatalf("all the records are %q, want 4", all)
		}
	}
	check()
	r.Reopen()
	check()
}

// unstorable is a message that the backend must refuse.
func (r *Rig) unstorable() *semantics.Message {
	if r.shared {
		return Message("too large", beyondAnyLimit)
	}
	bodiless, err := semantics.DecodeMessage(Message("bodiless", 10).Head(), nil)
	r.Must(err)
	return bodiless
}

func recordsNeedTheirSends(r *Rig) {
	c, message := r.Claim("q"), Message("m", 10)
	r.Apply(&semantics.Batch{Sends: Sends([]*semantics.Message{message}, c.Store), Records: []semantics.Record{{Key: "old", Value: []byte("1")}}, Sync: true})
	failing := r.Start(&semantics.Batch{
		Sends:   Sends([]*semantics.Message{r.unstorable()}, c.Store),
		Acks:    c.Acks(c.Expect(message)...),
		Records: []semantics.Record{{Key: "old"}, {Key: "failed", Value: []byte("2")}},
		Sync:    true,
	})
	r.Apply(&semantics.Batch{Records: []semantics.Record{{Key: "later", Value: []byte("3")}}, Sync: true})
	if await(r, failing) == nil {
		r.Fatal("the batch was stored")
	}
	r.Apply(&semantics.Batch{SyncAcks: true})
	want := map[string][]byte{"old": []byte("1"), "later": []byte("3")}
	r.expectState("", want)
	r.Reopen()
	r.expectState("", want)
	r.Claim("q").Expect(message)
}

// recordsComeAndGoWithSends writes as duplicate detection does.
func recordsComeAndGoWithSends(r *Rig) {
	const kept = 250
	store, messages, want := r.Store("q"), Messages("m", 1000, 10), map[string][]byte{}
	var keys []string
	for some := range slices.Chunk(messages, 50) {
		var outcomes []<-chan error
		for i, m := range some {
			record := semantics.Record{Key: "id/" + string(m.ID()), Value: Body(string(m.ID()), 20+i*i*3)}
			keys, want[record.Key] = append(keys, record.Key), record.Value
			outcomes = append(outcomes, r.Start(&semantics.Batch{Sends: Sends(some[i:i+1], store), Records: []semantics.Record{record}, Sync: true}))
		}
		deletions := new(semantics.Batch)
		for ; len(keys) > kept; keys = keys[1:] {
			deletions.Records = append(deletions.Records, semantics.Record{Key: keys[0]})
			delete(want, keys[0])
		}
		for _, outcome := range append(outcomes, r.Start(deletions)) {
			r.Must(await(r, outcome))
		}
	}
	r.expectState("id/", want)
	r.Reopen()
	r.expectState("id/", want)
	r.expectDepth(r.Store("q"), len(messages))
}
