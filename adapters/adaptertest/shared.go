package adaptertest

import (
	"errors"
	"fmt"

	"jmsgate/semantics"
)

var sharedCases = []testCase{
	{"ClaimPassesBetweenGateways", claimPassesBetweenGateways},
	{"AnyGatewayMaySend", anyGatewayMaySend},
	{"GatewaysShareState", gatewaysShareState},
	{"RecordsOfTwoGatewaysAddUp", recordsOfTwoGatewaysAddUp},
	{"AcceptsRefusesWhatCannotFit", acceptsRefusesWhatCannotFit},
}

// Second opens another backend on the same data, as a second gateway would.
func (r *Rig) Second() *Rig {
	r.Helper()
	return NewRig(r.TB, r.open)
}

func (r *Rig) expectClaimed(name string) {
	r.Helper()
	if _, err := r.Store(name).Open(NewWatch()); !errors.Is(err, semantics.ErrClaimed) {
		r.Fatalf("Open of another gateway's store gave %v, want ErrClaimed", err)
	}
}

func claimPassesBetweenGateways(r *Rig) {
	other := r.Second()
	messages := Messages("m", 3, 10)
	first := r.Claim("q")
	r.Send(first.Store, messages...)
	entries := first.Expect(messages...)
	other.expectClaimed("q")
	if err := other.Store("q").Delete(); !errors.Is(err, semantics.ErrClaimed) {
		r.Fatalf("Delete of another gateway's store gave %v, want ErrClaimed", err)
	}
	other.Claim("free").Expect()

	attempts := semantics.Attempts{Deliveries: 2, Failures: 1}
	first.Ack(entries[1])
	first.Mark(entries[2], attempts)
	r.Close()
	second := other.Claim("q")
	if got := second.Expect(messages[0], messages[2])[1].Attempts; got != attempts {
		r.Fatalf("the next holder sees the attempts %+v, want %+v", got, attempts)
	}
	r.Reopen()
	r.expectClaimed("q")
}

func anyGatewayMaySend(r *Rig) {
	other := r.Second()
	c := r.Claim("q")
	c.Expect()
	messages := Messages("m", 3, 10)
	other.Send(other.Store("q"), messages...)
	c.Expect(messages...)
	other.expectStores(queue("q"))
}

func gatewaysShareState(r *Rig) {
	r.Claim("q")
	r.Apply(&semantics.Batch{Records: []semantics.Record{{Key: "a", Value: []byte("1")}, {Key: "b", Value: []byte("1")}}, Sync: true})
	other := r.Second()
	other.Apply(&semantics.Batch{Records: []semantics.Record{{Key: "b"}, {Key: "c", Value: []byte("2")}}, Sync: true})
	r.Apply(&semantics.Batch{Records: []semantics.Record{{Key: "d", Value: []byte("3")}}, Sync: true})
	want := map[string][]byte{"a": []byte("1"), "c": []byte("2"), "d": []byte("3")}
	r.expectState("", want)
	other.expectState("", want)
}

// beyondAnyLimit is more than a test's shared backend takes.
const beyondAnyLimit = 17 << 20

func acceptsRefusesWhatCannotFit(r *Rig) {
	c := r.Claim("q")
	limit := largestBody(c.Store, beyondAnyLimit)
	if limit == beyondAnyLimit {
		r.Fatalf("Accepts takes a body of %d bytes", limit)
	}
	fitting := Message("fitting", limit)
	r.Send(c.Store, fitting)
	c.Expect(fitting)
}

// recordsOfTwoGatewaysAddUp has one gateway read, which may compact, while both write.
func recordsOfTwoGatewaysAddUp(r *Rig) {
	other, want := r.Second(), map[string][]byte{}
	for round := range 10 {
		var outcomes []<-chan error
		for i := range 40 {
			record := semantics.Record{Key: fmt.Sprint(round, "/", i), Value: []byte{byte(i)}}
			want[record.Key] = record.Value
			outcomes = append(outcomes, []*Rig{r, other}[i%2].Start(&semantics.Batch{Records: []semantics.Record{record}, Sync: true}))
			if i == 20 {
				r.State("")
			}
		}
		for _, outcome := range outcomes {
			r.Must(await(r, outcome))
		}
	}
	other.expectState("", want)
}
