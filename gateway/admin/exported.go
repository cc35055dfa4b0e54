package admin

import (
	"bytes"
	"cmp"
	"crypto/rand"

	"jmsgate/gateway/admin/api"
	"jmsgate/semantics"
)

var blankHead = new(semantics.Draft).AppendHead(nil)

// storedOf puts in Internal the head without all that the JSON has. So nothing is lost,
// and what someone edits in the JSON holds.
func storedOf(item semantics.Exported) *api.Stored {
	var d semantics.Draft
	item.Message.Unpack(&d)
	s := &api.Stored{Subscription: item.Ref.Subscription, ClientID: item.Ref.ClientID, Message: messageOf(&d)}
	if s.Subscription == "" && !item.Delayed {
		s.Queue = item.Ref.Destination.String()
	}
	setAttempts(&s.Message, item.Attempts)
	s.BodySize = 0

	d.DestinationKind, d.DestinationName = 0, nil
	_ = fill(&d, &api.Message{Persistent: new(false), Priority: new(uint8(0)), BodyKind: bodyKinds[semantics.NoBody]}) // this one is valid
	if rest := d.AppendHead(nil); !bytes.Equal(rest, blankHead) {
		s.Internal = rest
	}
	return s
}

// itemOfStored undoes storedOf.
func itemOfStored(s *api.Stored, delayed bool) (item semantics.Exported, err error) {
	item = semantics.Exported{
		Ref: semantics.Ref{Subscription: s.Subscription, ClientID: s.ClientID}, Delayed: delayed,
		Attempts: semantics.Attempts{Deliveries: s.Deliveries, Failures: s.Failures, RetryAt: s.RetryAt},
	}
	// A native client may have sent it under a name that ours could not use.
	sentTo, known := splitName(cmp.Or(s.Destination, s.Queue))
	switch {
	case !known:
		err = invalid("a message needs a destination or a queue, which begins with /queue/ or /topic/")
	case delayed:
		item.Ref = semantics.Ref{}
		item.Ref.Destination, err = parseName(sentTo.String())
	case (s.Queue == "") == (s.Subscription == ""):
		err = invalid("a message needs either a queue or a subscription")
	case s.Queue != "":
		item.Ref, err = queueRef(s.Queue)
	}
	if err == nil {
		item.Message, err = restoredMessage(s, sentTo)
	}
	return item, err
}

func restoredMessage(s *api.Stored, sentTo semantics.Destination) (*semantics.Message, error) {
	var d semantics.Draft
	if s.Internal != nil {
		rest, err := semantics.DecodeMessage(s.Internal, nil)
		if err != nil {
			return nil, invalid("internal: %v", err)
		}
		rest.Unpack(&d)
	}
	d.DestinationKind, d.DestinationName = sentTo.Kind, []byte(sentTo.Name)
	if err := fill(&d, &s.Message); err != nil {
		return nil, err
	}
	if d.ID == nil { // the line was written by hand
		d.ID = []byte("ID:" + rand.Text())
	}
	if d.Priority > semantics.MaxPriority {
		return nil, invalid("priority %d is not between 0 and %d", d.Priority, semantics.MaxPriority)
	}
	return d.Message(), nil
}

func queueRef(text string) (semantics.Ref, error) {
	queue, err := semantics.ParseDestination(text)
	if err == nil && (queue.Kind != semantics.Queue || queue.IsPattern()) {
		err = invalid("%s is not a queue", queue)
	}
	return semantics.Ref{Destination: queue}, err
}

func definitionOf(item semantics.Exported) *api.Definition {
	d := item.Definition
	out := &api.Definition{
		Name: item.Ref.Subscription, ClientID: item.Ref.ClientID, Topic: d.Topic.String(), Selector: d.Selector,
		Durable: true, Shared: d.Shared, NoLocal: d.NoLocal, Owner: d.Owner, Since: d.Since,
	}
	if out.Name == "" {
		out.Queue = item.Ref.Destination.String()
	}
	return out
}

// itemOfDefinition undoes definitionOf.
func itemOfDefinition(d *api.Definition) (item semantics.Exported, err error) {
	topic, err := semantics.ParseDestination(d.Topic)
	item.Ref = semantics.Ref{Destination: topic, Subscription: d.Name, ClientID: d.ClientID}
	item.Definition = &semantics.Definition{Topic: topic, Selector: d.Selector, Shared: d.Shared, NoLocal: d.NoLocal, Owner: d.Owner, Since: d.Since}
	switch {
	case err != nil:
	case topic.Kind != semantics.Topic || (d.Name == "") == (d.Queue == ""):
		err = invalid("a subscription needs a topic, and either a name or a queue")
	case d.Queue != "":
		item.Ref, err = queueRef(d.Queue)
	}
	return item, err
}

// itemOf is for any record but the header and the end.
func itemOf(r *api.Record) (item semantics.Exported, err error) {
	switch {
	case r.Subscription != nil:
		return itemOfDefinition(r.Subscription)
	case r.Message != nil:
		return itemOfStored(r.Message, false)
	case r.Delayed != nil && r.Delayed.Internal == nil: // the broker would refuse it too, but a dry run does not ask the broker
		return item, invalid("a delayed message needs the field internal, as it was exported; to add a new one, send it with a delay")
	case r.Delayed != nil:
		return itemOfStored(r.Delayed, true)
	}
	item.Ref, err = queueRef(r.Queue)
	return item, err
}
