//go:build integration && linux

package rabbitmq_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/adapters/adaptertest"
	"jmsgate/integration/internal/proxy"
	"jmsgate/semantics"
)

func newMember(t testing.TB, url string) *adaptertest.Rig {
	o := options(t, url)
	o.Fleet = true
	return adaptertest.NewRig(t, opener(o))
}

// takeOver waits for the broker to free a claim.
func takeOver(r *adaptertest.Rig, name string) *adaptertest.Claim {
	r.Helper()
	for range 200 {
		source, err := r.Store(name).Open(adaptertest.NewWatch())
		if !errors.Is(err, semantics.ErrClaimed) {
			r.Must(err)
			source.Close()
			break
		}
	}
	return r.Claim(name)
}

func TestASilentMemberLearnsThatAnotherCameAndWent(t *testing.T) {
	v := node.VHost(t)
	p := proxy.New(t, v.URL)
	r, other := newMember(t, p.URL), newMember(t, v.URL)
	message := adaptertest.Message("m", 10)
	c := r.Claim("q")
	r.Send(c.Store, message)
	c.Expect(message)
	p.Stall()
	heir := takeOver(other, "q")
	heir.Ack(heir.Expect(message)...)
	other.Close()
	p.Mend()
	if err := next(t, c.Watch.Ended); !errors.Is(err, semantics.ErrClaimed) {
		t.Errorf("the claim ended with %v", err)
	}
}

func TestAMembersClaimOutlastsALostConnection(t *testing.T) {
	p := proxy.New(t, node.VHost(t).URL)
	expectClaimOutlasts(newMember(t, p.URL), "q", p.Cut, p.Mend)
}

func TestAReadShowsWhatAnotherMemberSent(t *testing.T) {
	v := node.VHost(t)
	c, other := newMember(t, v.URL).Claim("q"), newMember(t, v.URL)
	store := other.Store("q")
	for i, m := range adaptertest.Messages("m", 50, 10) {
		other.Send(store, m)
		if got := len(c.All()); got != i+1 {
			t.Fatalf("read %d of %d", got, i+1)
		}
	}
}

func TestAStoreThatAnotherMemberDeletedIsMadeAgain(t *testing.T) {
	v := node.VHost(t)
	r, other := newMember(t, v.URL), newMember(t, v.URL)
	store := r.Store("q")
	r.Declare(private("pump"))
	must(t, other.Store("q").Delete())
	must(t, other.Declare(private("pump")).Delete())

	message := adaptertest.Message("m", 10)
	r.Send(store, message)
	pump := r.Collect("pump", "t")
	pump.Expect(other.Publish("t", message)...)
	names, err := other.Backend.List()
	if err != nil || !slices.Contains(names, queue("q")) || !slices.Contains(names, private("pump")) {
		t.Errorf("listed %v, %v", names, err)
	}
	other.Claim("q").Expect(message)
}

func TestAMemberStartsWhileAnotherWrites(t *testing.T) {
	v := node.VHost(t)
	writer := newMember(t, v.URL)
	ctx, stop := context.WithCancel(t.Context())
	var writing sync.WaitGroup
	defer writing.Wait()
	defer stop()
	writing.Go(func() {
		for ctx.Err() == nil {
			<-writer.Start(&semantics.Batch{Records: []semantics.Record{{Key: "k", Value: []byte("v")}}})
		}
	})
	for range 10 {
		newMember(t, v.URL).Close()
	}
}

// A large body is still being decoded when the broker's next answer comes.
func TestACaughtUpReadShowsWhatOthersHaveConfirmed(t *testing.T) {
	v := node.VHost(t)
	c, other := newMember(t, v.URL).Claim("q"), newNative(t, v.URL)
	var from semantics.Position
	for round := range 10 {
		other.publish("", "q", amqp.Publishing{Body: bytes.Repeat([]byte{byte(round)}, 4<<20)})
		c.Source.(semantics.LaggingSource).CatchUp()
		var entries []semantics.Entry
		if entries, from = c.ReadOn(from); len(entries) != 1 {
			t.Fatalf("round %d showed %d messages", round, len(entries))
		}
	}
}
