package kafka

import (
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"jmsgate/adapters/adaptertest"
	"jmsgate/semantics"
)

// streak is long enough for the tail to leave a topic alone.
const streak = 1500

func (n *native) sendAtOnce(to semantics.Store, messages []*semantics.Message) {
	n.Apply(&semantics.Batch{Sends: adaptertest.Sends(messages, to), Sync: true})
}

func TestOwnSendsAreReadWithoutDecodingAndCanBeReadAgain(t *testing.T) {
	t.Parallel()
	n := newNative(t)
	c, messages := n.Claim("q"), addressed("m", streak)
	n.sendAtOnce(c.Store, messages)
	entries, _ := c.ReadOn(0)
	if !slices.EqualFunc(entries, messages, func(e semantics.Entry, m *semantics.Message) bool { return e.Message == m }) {
		t.Errorf("the %d entries are not the very messages that were sent", len(entries))
	}
	c.Ack(entries[0])
	c.Expect(messages[1:]...)
	if body, err := c.Load(entries[7].Handle); err != nil || !slices.Equal(body, messages[7].Body()) {
		t.Errorf("Load gave %q and %v", body, err)
	}
}

func TestOthersRecordsKeepTheirPlacesAmongOwnSends(t *testing.T) {
	t.Parallel()
	n := newNative(t)
	c, before, after, theirs := n.Claim("q"), addressed("before", streak), addressed("after", streak), addressed("theirs", 3)
	n.sendAtOnce(c.Store, before)
	n.begin(theirs[0])
	n.sendAtOnce(c.Store, after)
	if entries, _ := c.ReadOn(0); len(entries) != len(before) {
		t.Fatalf("got %d messages, want the %d before the open transaction", len(entries), len(before))
	}
	n.end(kgo.TryCommit)
	n.begin(theirs[1])
	n.end(kgo.TryAbort)
	c.Ack(c.Expect(slices.Concat(before, theirs[:1], after)...)...)

	n.sendAtOnce(c.Store, before)
	n.begin(theirs[2])
	n.end(kgo.TryCommit)
	c.Expect(append(before, theirs[2])...)
}

func TestEchoesThatNoOneReadsAreBounded(t *testing.T) {
	t.Parallel()
	n := newNative(t)
	c, ledger := n.Claim("q"), n.Backend.(*Backend).ledger
	messages := slices.Repeat([]*semantics.Message{adaptertest.At(queueQ, adaptertest.Message("m", 512<<10))}, 40)
	for some := range slices.Chunk(messages, 4) {
		n.sendAtOnce(c.Store, some)
	}
	kept := func() int {
		ledger.mu.Lock()
		defer ledger.mu.Unlock()
		return ledger.echoBytes
	}
	if size := kept(); size == 0 || size > maxEchoBytes {
		t.Errorf("%d bytes are kept", size)
	}
	if c.Expect(messages...); kept() != 0 {
		t.Errorf("%d bytes are kept after all was read", kept())
	}
}
