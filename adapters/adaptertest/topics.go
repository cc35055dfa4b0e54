package adaptertest

import (
	"bytes"
	"slices"

	"jmsgate/semantics"
)

// topicCases use topics below "t". A harness whose tests share a broker must keep
// each test from seeing what the others published there.
var topicCases = []testCase{
	{"TopicCannotBeOpened", topicCannotBeOpened},
	{"FollowStartsNow", followStartsNow},
	{"FollowSeesLaterTopics", followSeesLaterTopics},
	{"CollectOutlastsTheGateway", collectOutlastsTheGateway},
	{"CollectSeesLaterTopics", collectSeesLaterTopics},
	{"CollectWithAnotherPattern", collectWithAnotherPattern},
	{"DepthCountsWhatIsCollected", depthCountsWhatIsCollected},
	{"DeletedCollectionStartsAfresh", deletedCollectionStartsAfresh},
}

func topic(name string) semantics.Destination {
	return semantics.Destination{Kind: semantics.Topic, Name: name}
}

// Publish sends messages to a topic, and returns them as its subscribers get them.
func (r *Rig) Publish(name string, messages ...*semantics.Message) []*semantics.Message {
	r.Helper()
	published := make([]*semantics.Message, len(messages))
	for i, m := range messages {
		published[i] = At(topic(name), m)
	}
	r.Send(r.Declare(topic(name)), messages...)
	return published
}

// Collect makes and opens a private store that collects from a pattern.
func (r *Rig) Collect(name, pattern string) *Claim {
	r.Helper()
	store, err := r.Backend.(semantics.TopicBackend).Collect(private(name), topic(pattern))
	r.Must(err)
	return r.Open(private(name), store)
}

// Following is a running Follow.
type Following struct {
	semantics.Follower
	rig       *Rig
	delivered chan []*semantics.Message
}

// Follow follows a pattern until the test ends.
func (r *Rig) Follow(pattern string) *Following {
	r.Helper()
	f := &Following{rig: r, delivered: make(chan []*semantics.Message, 1<<12)}
	var err error
	f.Follower, err = r.Backend.(semantics.TopicBackend).Follow(topic(pattern),
		func(messages []*semantics.Message) { f.delivered <- slices.Clone(messages) },
		func(error) { f.delivered <- nil }) // makes Take fail
	r.Must(err)
	r.Cleanup(f.Close)
	return f
}

// Take catches up, and returns what was delivered since the last Take.
func (f *Following) Take() (messages []*semantics.Message) {
	f.rig.Helper()
	f.rig.Must(f.CatchUp())
	for len(f.delivered) > 0 {
		some := <-f.delivered
		if some == nil {
			f.rig.Fatal("the follower was lost")
		}
		messages = append(messages, some...)
	}
	return messages
}

// Expect checks that Take gives exactly these messages.
func (f *Following) Expect(want ...*semantics.Message) {
	f.rig.Helper()
	got := f.Take()
	if len(got) != len(want) {
		f.rig.Fatalf("the follower got %d messages, want %d", len(got), len(want))
	}
	for i, m := range got {
		f.rig.compareHeads(i, m, want[i])
		if !bytes.Equal(m.Body(), want[i].Body()) {
			f.rig.Fatalf("message %d (%s) has the wrong body", i, want[i].ID())
		}
	}
}

func topicCannotBeOpened(r *Rig) {
	if _, err := r.Declare(topic("t.a")).Open(NewWatch()); err == nil {
		r.Error("a topic was opened")
	}
}

func followStartsNow(r *Rig) {
	r.Publish("t.a", Message("before", 10))
	first, second := r.Follow("t.a"), r.Follow("t.a")
	r.Publish("t.b", Message("elsewhere", 10))
	published := r.Publish("t.a", append(Messages("m", 200, 100), elaborate("elaborate"), Message("large", 300<<10))...)
	first.Expect(published...)
	first.Close()
	second.Expect(append(published, r.Publish("t.a", Message("last", 10))...)...)
	if len(first.delivered) > 0 {
		r.Error("a follower got a message after Close")
	}
}

func followSeesLaterTopics(r *Rig) {
	r.Publish("t.old", Message("before", 10))
	word, rest, all := r.Follow("t.*"), r.Follow("t.new.>"), r.Follow(">")
	r.Send(r.Store("t.queue"), Message("queued", 10))
	all.Expect()
	word.Expect(r.Publish("t.old", Message("old", 10))...)
	published := r.Publish("t.new", Messages("new", 3, 10)...)
	word.Expect(published...)
	rest.Expect(published...)
	rest.Expect(r.Publish("t.new.deep.er", Message("deep", 10))...)
	word.Expect()
}

func collectOutlastsTheGateway(r *Rig) {
	r.Publish("t.a", Message("before", 10))
	c := r.Collect("feed", "t.a")
	published := r.Publish("t.a", Messages("m", 3, 10)...)
	c.Ack(c.Expect(published...)[1])
	r.Reopen()
	later := r.Publish("t.a", elaborate("later"))
	r.Reopen()
	r.Collect("feed", "t.a").Expect(published[0], published[2], later[0])
	r.Collect("younger", "t.a").Expect()
}

func collectSeesLaterTopics(r *Rig) {
	r.Publish("t.old", Message("before", 10))
	c := r.Collect("feed", "t.*")
	r.Publish("t.too.deep", Message("unmatched", 10))
	c.Ack(c.Expect(r.Publish("t.new", Messages("new", 3, 10)...)...)...)
	r.Reopen()
	published := r.Publish("t.newer", Messages("newer", 3, 10)...)
	r.Collect("feed", "t.*").Expect(published...)
}

func collectWithAnotherPattern(r *Rig) {
	r.Publish("t.b", Message("too early", 10))
	c := r.Collect("feed", "t.a")
	kept := r.Publish("t.a", Message("kept", 10))
	c.Expect(kept...)
	c.Close()
	c = r.Collect("feed", "t.b")
	r.Publish("t.a", Message("too late", 10))
	c.Ack(c.Expect(kept...)...)
	c.Expect(r.Publish("t.b", Message("new", 10))...)
}

func deletedCollectionStartsAfresh(r *Rig) {
	c := r.Collect("feed", "t.a")
	c.Expect(r.Publish("t.a", Message("doomed", 10))...)
	c.Close()
	r.Must(c.Store.Delete())
	r.Publish("t.a", Message("between", 10))
	c = r.Collect("feed", "t.a")
	c.Expect(r.Publish("t.a", Message("after", 10))...)
}

func depthCountsWhatIsCollected(r *Rig) {
	c := r.Collect("feed", "t.*")
	r.Publish("t.a", Messages("m", 200, 10)...)
	r.expectDepth(c.Store, 200)
	c.Close()
	r.Publish("t.a", Messages("n", 5, 10)...)
	r.expectDepth(c.Store, 205)
}
