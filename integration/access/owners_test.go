package access

import (
	"testing"

	"github.com/Azure/go-amqp"

	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/stomp/frame"
)

// neighbours have the same rights, and are still kept apart.
var neighbours = "users:\n" + root + user("alice", "receive: '/topic/>'") + user("bob", "receive: '/topic/>'")

var durable = []string{"subscription-name:hers", "durable:true"}

func withID(l login, id string) login {
	l.clientID = id
	return l
}

func TestAnotherUsersSubscriptionIsOutOfReach(t *testing.T) {
	t.Parallel()
	s := start(t, neighbours)
	shared := append([]string{"shared:true"}, durable...)
	s.connect(as("alice")).subscribe("/topic/a", shared...).leave()
	s.connect(withID(as("alice"), "app")).subscribe("/topic/a", durable...).leave()
	s.connect(as("root")).send("/topic/a", "kept")
	s.restart(neighbours)
	s.connect(as("alice")).subscribe("/topic/a", "subscription-name:live", "shared:true")

	bob, squatter := as("bob"), withID(as("bob"), "app")
	for _, scheme := range schemes {
		expectDenial(t, s.take(scheme, bob, join, "/topic/a", "hers"))
		expectDenial(t, s.take(scheme, bob, join, "/topic/replaced", "hers"))
	}
	for _, scheme := range schemes[:2] {
		for _, c := range []struct {
			login
			command frame.Command
			headers []string
		}{
			{squatter, frame.Subscribe, append([]string{"destination:/topic/a"}, durable...)},
			{squatter, frame.Subscribe, append([]string{"destination:/topic/replaced"}, durable...)},
			{squatter, frame.Unsubscribe, durable},
			{bob, frame.Unsubscribe, durable},
			{bob, frame.Subscribe, []string{"destination:/topic/a", "subscription-name:live", "shared:true"}},
		} {
			client, err := s.dialSTOMP(scheme, c.login)
			must(t, err)
			expectDenial(t, client.try(c.command, "", c.headers...))
		}
	}
	conn, session, err := s.dialAMQP("amqp", squatter)
	must(t, err)
	_, err = session.NewReceiver(patiently(t), "/topic/a", &amqp.ReceiverOptions{Name: "hers", SourceDurability: amqp.DurabilityUnsettledState})
	expectDenial(t, err)
	for _, route := range []api.Route{api.Browse, api.Purge, api.Pause, api.DeleteSubscription} {
		expectDenial(t, s.api("http", bob).Do(patiently(t), route, api.Query{Subscription: "hers", ClientID: "app"}))
	}

	must(t, conn.Close())
	s.connect(withID(as("alice"), "app")).subscribe("/topic/a", durable...).expect("kept")
	s.connect(as("root")).subscribe("/topic/a", shared...).expect("kept")
	if _, err := s.dialSTOMP("stomp", squatter); err == nil {
		t.Error("two users hold one client id")
	}
}

func TestASubscriptionFromBeforeThereWereUsersGoesToItsNextConsumer(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.connect(login{clientID: "app"}).subscribe("/topic/a", durable...).leave()
	s.restart(neighbours + user("carol", "receive: /topic/c"))
	expectDenial(t, s.connect(withID(as("carol"), "app")).try(frame.Subscribe, "", append(durable, "destination:/topic/c")...))
	s.connect(withID(as("alice"), "app")).subscribe("/topic/a", durable...).leave()
	expectDenial(t, s.connect(withID(as("bob"), "app")).try(frame.Unsubscribe, "", durable...))
}

func TestABridgesSubscriptionIsItsOwn(t *testing.T) {
	t.Parallel()
	s := start(t, neighbours+"bridges: [{name: audit, from: /topic/a, to: /queue/audit}]")
	for _, scheme := range schemes {
		expectDenial(t, s.take(scheme, as("bob"), join, "/topic/a", "bridge.audit"))
	}
}

func TestAnyoneMayReplyToATemporaryQueueAndOnlyItsMakerRead(t *testing.T) {
	t.Parallel()
	s := start(t, "users:\n"+user("caller", "send: /queue/ask")+user("service", "receive: ['/queue/>', '/topic/>']"))
	caller := s.connect(as("caller"))
	caller.send("/queue/ask", "question", "reply-to:/temp-queue/mine")
	replyTo := string(s.connect(as("service")).subscribe("/queue/ask").expect("question").Get("reply-to"))
	for _, scheme := range schemes[:3] {
		must(t, s.send(scheme, as("service"), replyTo, scheme))
		caller.expect(scheme)
	}
	for _, headers := range [][]string{nil, {"browser:true"}} {
		err := s.connect(as("service")).try(frame.Subscribe, "", append(headers, "destination:"+replyTo)...)
		expectError(t, err, "only the connection that made it")
	}
	_, session, err := s.dialAMQP("amqp", as("service"))
	must(t, err)
	_, err = session.NewReceiver(patiently(t), replyTo, nil)
	expectError(t, err, "only the connection that made it")
	if err := s.take("http", as("service"), browse, replyTo, ""); err == nil {
		t.Error("another user browsed the temporary queue over HTTP")
	}
}
