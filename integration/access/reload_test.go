package access

import (
	"fmt"
	"testing"

	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/stomp/frame"
)

func TestAReloadChangesRightsAndKeepsEveryoneElse(t *testing.T) {
	t.Parallel()
	others := "destinations: [{match: '/queue/>', max_deliveries: 1}]\nusers:\n" + root
	s := start(t, others+user("shop", "send: /queue/a, receive: /queue/b")+user("gone", "receive: /queue/c")+user("jms", "receive: '/topic/>'"))
	admin := s.connect(as("root")).subscribe("/queue/a")
	sender, reader, gone := s.connect(as("shop")), s.connect(as("shop")).subscribe("/queue/b", "ack:client"), s.connect(as("gone"))
	lost, kept := s.receiver(as("jms"), "/topic/lost"), s.receiver(as("jms"), "/topic/kept")
	sender.send("/queue/a", "before")
	admin.send("/queue/b", "held")
	reader.expect("held")

	must(t, s.reload(others+user("shop", "send: /queue/z")+user("new", "send: /queue/a")+user("jms", "receive: /topic/kept")))
	reader.expectEnd(denied + " to receive from /queue/b")
	gone.expectEnd("no longer authorized")
	_, err := lost.Receive(patiently(t), nil)
	expectError(t, err, "amqp:unauthorized-access")
	expectError(t, sender.try(frame.Send, "after", "destination:/queue/a"), denied)
	for _, scheme := range schemes {
		if s.send(scheme, as("gone"), "/queue/a", "") == nil {
			t.Errorf("%s: a user who was removed got in", scheme)
		}
		must(t, s.send(scheme, as("new"), "/queue/a", scheme))
	}
	admin.expect(append([]string{"before"}, schemes...)...)
	admin.send("/topic/kept", "still")
	_, err = kept.Receive(patiently(t), nil)
	must(t, err)
	// One failure would have made a dead letter of it.
	admin.subscribe("/queue/b").expect("held")
}

func TestTheFirstUserEndsAnonymousClients(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	anonymous := s.connect(login{user: "root", password: "unchecked"})
	must(t, s.reload("users:\n"+root))
	anonymous.expectEnd("must log in")
}

func TestAReloadTurnsLoginsOffOnlyIfThatIsSaid(t *testing.T) {
	t.Parallel()
	s := start(t, "users:\n"+root)
	expectError(t, s.reload(""), "has lost its users")
	expectError(t, s.send("stomp", login{}, "/queue/a", ""), "login")
	must(t, s.reload("allow_anonymous: true"))
	must(t, s.send("stomp", login{}, "/queue/a", ""))
}

func TestAReloadChangesThePolicyOfAQueueInUse(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	sender, reader := s.connect(login{}), s.connect(login{}).subscribe("/queue/a", "ack:client-individual")
	sender.send("/queue/a", "old")
	old := reader.expect("old")

	must(t, s.reload("destinations: [{match: /queue/a, max_deliveries: 1, dead_letter: /queue/failed, default_ttl: 1h, max_backlog: 2}]"))
	sender.send("/queue/a", "new")
	if expires := string(reader.expect("new").Get("expires")); expires == "0" {
		t.Error("the new default_ttl was not applied")
	}
	expectError(t, sender.try(frame.Send, "", "destination:/queue/a"), "max_backlog")
	must(t, reader.try(frame.Nack, "", "id:"+string(old.Get("ack"))))
	s.connect(login{}).subscribe("/queue/failed").expect("old")

	must(t, s.reload(""))
	for range 3 {
		s.connect(login{}).send("/queue/a", "unlimited")
	}
}

func TestAQueueCanBeDeletedOnceItIsNotDeclared(t *testing.T) {
	t.Parallel()
	s := start(t, "declare: [/queue/a]")
	remove := func() error {
		return s.api("http", login{}).Do(t.Context(), api.DeleteDestination, api.Query{Destination: "/queue/a"})
	}
	must(t, s.reload("declare: [/queue/a]"))
	expectError(t, remove(), "declared")
	must(t, s.reload(""))
	must(t, remove())
}

func TestAReloadChangesDeclarationsAndBridges(t *testing.T) {
	t.Parallel()
	kafka, _ := fakeKafka(t, "a", "b", "c")
	t.Run("embedded", func(t *testing.T) { reloadDeclarations(t, "") })
	t.Run("kafka", func(t *testing.T) { reloadDeclarations(t, kafka) })
}

func reloadDeclarations(t *testing.T, backend string) {
	yaml := backend + `
auto_create: false
declare: ['/topic/>', {topic: %s, subscription: s, selector: "n > %d"}, %s]
bridges: [%s]
`
	s := start(t, fmt.Sprintf(yaml, "/topic/a", 0, "", ""))
	sender, shared := s.connect(login{}), []string{"subscription-name:s", "durable:true", "shared:true"}
	reader := s.connect(login{}).subscribe("/topic/a", append(shared, "ack:client", "prefetch-count:1")...)
	sender.send("/topic/a", "1", "n:1")
	reader.expect("1")

	must(t, s.reload(fmt.Sprintf(yaml, "'/topic/*'", 5, "/queue/new", "{name: b, from: /topic/b, to: /queue/out}")))
	sender.send("/queue/new", "")
	sender.send("/topic/b", "2", "n:2")
	sender.send("/topic/b", "6", "n:6")
	out := s.connect(login{}).subscribe("/queue/out")
	out.expect("2", "6")
	reader.leave()
	s.connect(login{}).subscribe("/topic/*", shared...).expect("1", "6")

	must(t, s.reload(fmt.Sprintf(yaml, "'/topic/*'", 5, "", "{name: b, from: /topic/c, to: /queue/out, selector: n = 4}")))
	sender.send("/topic/c", "3", "n:3")
	sender.send("/topic/c", "4", "n:4")
	out.expect("4")
	expectError(t, sender.try(frame.Send, "", "destination:/queue/new"), "not declared")
}

func TestAChangeThatNeedsARestartChangesNothing(t *testing.T) {
	t.Parallel()
	two := fmt.Sprintf("backends: {local: {type: embedded}, other: {type: embedded, dir: %q}}\ndefault_backend: local\n", t.TempDir())
	const placed = "{match: '/queue/a.>', backend: other}"
	s := start(t, two+"destinations: ["+placed+"]\nusers:\n"+root)
	for change, named := range map[string]string{
		two + "listeners: ['stomp://127.0.0.1:0']": "listeners",
		two + "limits: {memory: 1GiB}":             "limits",
		"":                                         "backends",
		two:                                        "the backend of /queue/a.>",
		two + "destinations: [{match: '/queue/*.b'}, " + placed + "]": "the backend of /queue/a.b",
	} {
		expectError(t, s.reload(change+"\nusers:\n"+user("other", "admin: true")), named)
		must(t, s.send("stomp", as("root"), "/queue/a", ""))
	}
	must(t, s.reload(two+"destinations: [{match: /queue/a.b, backend: other, max_deliveries: 3}, "+placed+"]\nusers:\n"+root))
}
