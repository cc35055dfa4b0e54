//go:build integration && linux

package rabbitmq_test

import (
	"strings"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/adapters/adaptertest"
	"jmsgate/adapters/rabbitmq"
	"jmsgate/semantics"
)

var needs = semantics.Needs{
	Stores:      []semantics.Destination{queue("q"), topic("t.a"), private("own")},
	Collections: []semantics.Collection{{Name: private("feed"), Pattern: topic("t.>")}},
}

func expectMentions(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("no mention of %s in: %v", phrase, err)
		}
	}
}

func TestCheckNamesAllThatIsMissing(t *testing.T) {
	v := node.VHost(t)
	o := rabbitmq.Options{URLs: []string{v.User("^$", "^$", "^$")}, Exchange: "events"}
	expectMentions(t, rabbitmq.Check(o, needs),
		`exchange "events" is missing`, `queue "q" is missing`, `queue "jmsgate.held.q" is missing`, `queue "jmsgate.state" is missing`,
		`queue "jmsgate.store.own" is missing`, `queue "jmsgate.store.feed" is missing`, `read queue "q"`, `configure queue "jmsgate.lock.`,
		`configure queue "jmsgate.follow.`, `write exchange "amq.default"`, `write exchange "events"`, `write queue "jmsgate.store.feed"`)
}

func TestCheckNamesWrongSettingsAndChangesNothing(t *testing.T) {
	v := node.VHost(t)
	n := newNative(t, v.URL)
	o := rabbitmq.Options{URLs: []string{v.URL}, Exchange: "events", Create: true}
	must(t, rabbitmq.Check(o, needs))
	n.declare("q", amqp.Table{"x-queue-type": "quorum", "x-delivery-limit": int64(0)})
	n.publish("", "q", amqp.Publishing{})
	n.declare("jmsgate.store.own", amqp.Table{"x-queue-type": "classic"})
	must(t, n.ExchangeDeclare("events", "fanout", true, false, false, false, nil))
	o.Create = false
	expectMentions(t, rabbitmq.Check(o, needs),
		`queue "jmsgate.store.own" has a wrong setting`, `exchange "events" has a wrong setting`, `queue "jmsgate.state" is missing`)
	if d := next(t, n.consume("q")); d.Redelivered {
		t.Error("Check leased a message")
	}
}

func TestARestrictedUserWorksAfterProvision(t *testing.T) {
	v := node.VHost(t)
	o := options(t, v.URL)
	o.Create, o.Exchange = false, "events"
	must(t, rabbitmq.Provision(o, needs))
	o.URLs = []string{v.UserFor(rabbitmq.Describe(o, needs))}
	must(t, rabbitmq.Check(o, needs))

	r, messages := adaptertest.NewRig(t, opener(o)), adaptertest.Messages("m", 3, 10)
	_, err := r.Backend.Declare(queue("unknown"))
	expectMentions(t, err, "create is false")
	r.Send(r.Store("q"), messages...)
	for range 3 {
		c := r.Claim("q")
		c.Mark(c.Expect(messages...)[0], semantics.Attempts{Deliveries: 1})
		r.Reopen()
	}
	f, feed := r.Follow("t.*"), r.Collect("feed", "t.>")
	published := r.Publish("t.a", messages...)
	f.Expect(published...)
	feed.Expect(published...)
	feed.Close()
	must(t, feed.Store.Delete())
	r.Collect("feed", "t.>").Expect()
}
