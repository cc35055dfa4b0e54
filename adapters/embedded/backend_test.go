package embedded

import (
	"errors"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"jmsgate/adapters/adaptertest"
	"jmsgate/semantics"
)

func TestAFaultyBatchIsRefusedWhole(t *testing.T) {
	r, other := newRig(t, vfs.NewMem()), newRig(t, vfs.NewMem()).Claim("q")
	c := r.Claim("q")
	headOnly, err := semantics.DecodeMessage(adaptertest.Message("m", 10).Head(), nil)
	r.Must(err)
	for name, batch := range map[string]*semantics.Batch{
		"no body":       {Sends: adaptertest.Sends([]*semantics.Message{headOnly}, c.Store)},
		"foreign store": {Sends: oneSend(other.Store, 10)},
		"foreign ack":   {Acks: []semantics.Ack{{Source: other.Source}}},
		"mark of none":  {Marks: []semantics.Mark{{}}},
	} {
		batch.Sends = append(oneSend(c.Store, 10), batch.Sends...)
		if err := r.Try(batch); !errors.Is(err, semantics.ErrRefused) {
			t.Errorf("%s: got %v, want a refusal", name, err)
		}
	}
	c.Expect()
}

func TestDeleteEndsTheClaim(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	c := r.Claim("q")
	r.Apply(&semantics.Batch{Sends: oneSend(c.Store, 10)})
	entry := c.All()[0]
	r.Must(c.Store.Delete())
	r.Must(c.Store.Delete())
	_, readErr := c.Read(0, 1)
	_, loadErr := c.Load(entry.Handle)
	for _, err := range []error{<-c.Watch.Ended, readErr, loadErr} {
		if !errors.Is(err, semantics.ErrGone) {
			t.Errorf("got %v, want ErrGone", err)
		}
	}
}

func TestAMissingChunkIsNotPassedOverInSilence(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	c := r.Claim("q")
	for _, message := range adaptertest.Messages("m", 3, 10) {
		r.Send(c.Store, message)
	}
	second := kindChunk.key(c.Store.(*store).id, 1)
	r.Must(databaseOf(r).pebble.Delete(second[:], pebble.NoSync))
	_, err := c.Read(0, mib)
	expectError(t, err, "/queue/q", "position 1 is missing")
}

// A reader meets chunks that are trimmed, and pages that are dropped, under its feet.
func TestReadingWhileAnotherAcknowledges(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	c := r.Claim("q")
	messages := adaptertest.Messages("m", 5000, 500)
	sendInSteps(r, messages, c.Store)
	entries := c.All()
	for rest := entries[1:]; len(rest) > 0; {
		some := rest[:min(len(rest), 700)]
		rest = rest[len(some):]
		outcome := r.Start(&semantics.Batch{Acks: c.Acks(some...)})
		if seen := len(c.All()); seen < 1+len(rest) || seen > 1+len(rest)+len(some) {
			t.Fatalf("read %d messages while %d went down to %d", seen, 1+len(rest)+len(some), 1+len(rest))
		}
		r.Must(<-outcome)
	}
	c.Expect(messages[0])
}
