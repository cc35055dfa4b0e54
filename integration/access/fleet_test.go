package access

import (
	"testing"

	"jmsgate/gateway/stomp/frame"
)

func TestRightsHoldAtEachGatewayOfAFleet(t *testing.T) {
	t.Parallel()
	backend, _ := fakeKafka(t, "a")
	shared := backend + "fleet: {listen: '127.0.0.1:0', secret: s}\n"
	worker := user("worker", "receive: /queue/work")
	owner, other := start(t, shared+neighbours+worker), start(t, shared+neighbours+worker)

	hers := append([]string{"shared:true"}, durable...)
	alice := owner.connect(as("alice")).subscribe("/topic/a", hers...)
	for _, scheme := range schemes {
		expectDenial(t, other.take(scheme, as("bob"), join, "/topic/a", "hers"))
	}
	must(t, other.take("stomp", as("alice"), join, "/topic/a", "hers"))
	alice.leave()
	expectDenial(t, other.connect(as("bob")).try(frame.Unsubscribe, "", durable...))
	expectDenial(t, other.take("stomp", as("bob"), join, "/topic/replaced", "hers"))

	admin := owner.connect(as("root")).subscribe("/queue/work", "selector:false")
	remote := other.connect(as("worker")).subscribe("/queue/work")
	admin.send("/queue/work", "job")
	if sender := string(remote.expect("job").Get("JMSXUserID")); sender != "root" {
		t.Errorf("JMSXUserID is %q", sender)
	}
	must(t, other.reload(shared+neighbours+user("worker", "receive: []")))
	remote.expectEnd(denied)
}
