package access

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/Azure/go-amqp"

	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/stomp/frame"
)

const denied = "not authorized"

// isDenial allows for the API, to which a subscription that the user may not see is not there.
func isDenial(err error) bool {
	refusal, is := errors.AsType[*api.Error](err)
	return is && strings.Contains(refusal.Message, "no durable subscription") || err != nil && strings.Contains(err.Error(), denied)
}

func expectDenial(t *testing.T, err error) {
	t.Helper()
	if !isDenial(err) {
		t.Errorf("want a denial, got %v", err)
	}
}

var schemes = []string{"stomp", "ws", "amqp", "http"}

type verb string

const (
	send    verb = "send"
	consume verb = "consume"
	browse  verb = "browse"
	// join takes from the declared subscription.
	join verb = "join"
)

// road is one way to a destination, and each right that it takes, as "RIGHT PATTERN".
type road struct {
	name    string
	verb    verb
	address string
	needs   []string
	// spelt marks an address that only STOMP and AMQP clients can write.
	spelt bool
}

const declarations = `
declare:
  - /queue/plain
  - /queue/DLQ.plain
  - /queue/Consumer.app.VirtualTopic.news
  - /topic/feed::bound
  - {topic: /topic/prices, subscription: declared}
`

var roads = []road{
	{"queue", send, "/queue/plain", []string{"send /queue/plain"}, false},
	{"queue", consume, "/queue/plain", []string{"receive /queue/plain"}, false},
	{"queue", browse, "/queue/plain", []string{"receive /queue/plain"}, false},
	{"topic", send, "/topic/plain", []string{"send /topic/plain"}, false},
	{"topic", consume, "/topic/plain", []string{"receive /topic/plain"}, true},
	{"topic wildcard *", consume, "/topic/plain.*", []string{"receive /topic/plain.*"}, true},
	{"topic wildcard >", consume, "/topic/plain.>", []string{"receive /topic/plain.>"}, true},
	{"topic wildcard #", consume, "/topic/plain.#.z", []string{"receive /topic/plain.>"}, true},
	{"queue wildcard", consume, "/queue/plain.>", []string{"receive /queue/plain.>"}, true},
	{"composite", send, "/queue/plain,/topic/second", []string{"send /queue/plain", "send /topic/second"}, true},
	{"composite", consume, "/queue/plain,/topic/second", []string{"receive /queue/plain", "receive /topic/second"}, true},
	{"virtual topic", send, "/topic/VirtualTopic.news", []string{"send /topic/VirtualTopic.news"}, false},
	{"virtual topic's queue", send, "/queue/Consumer.app.VirtualTopic.news", []string{"send /queue/Consumer.app.>"}, false},
	{"virtual topic's queue", consume, "/queue/Consumer.app.VirtualTopic.news", []string{"receive /queue/Consumer.app.>", "receive /topic/VirtualTopic.news"}, false},
	{"virtual topic's queue", browse, "/queue/Consumer.app.VirtualTopic.news", []string{"receive /queue/Consumer.app.>", "receive /topic/VirtualTopic.news"}, false},
	{"virtual topic wildcard", consume, "/queue/Consumer.all.VirtualTopic.>", []string{"receive /queue/Consumer.all.>", "receive /topic/VirtualTopic.>"}, true},
	{"bound queue", consume, "/topic/feed::bound", []string{"receive /queue/bound", "receive /topic/feed"}, true},
	{"bound queue by its own name", consume, "/queue/bound", []string{"receive /queue/bound", "receive /topic/feed"}, false},
	{"bound queue by its own name", browse, "/queue/bound", []string{"receive /queue/bound", "receive /topic/feed"}, false},
	{"new binding", consume, "/topic/feed::fresh", []string{"receive /queue/fresh", "send /queue/fresh", "receive /topic/feed"}, true},
	{"address::queue", send, "other::plain", []string{"send /queue/plain"}, true},
	{"anycast address", consume, "/queue/address::plain", []string{"receive /queue/plain", "receive /queue/address"}, true},
	{"alias with no prefix", send, "plain", []string{"send /queue/plain"}, true},
	{"alias queue://", consume, "queue://plain", []string{"receive /queue/plain"}, true},
	{"alias topic://", send, "topic://plain", []string{"send /topic/plain"}, true},
	{"alias /amq/queue/", consume, "/amq/queue/plain", []string{"receive /queue/plain"}, true},
	{"alias /reply-queue/", send, "/reply-queue/plain", []string{"send /queue/plain"}, true},
	{"alias /exchange/", send, "/exchange/amq.topic/plain", []string{"send /topic/plain"}, true},
	{"alias of a whole exchange", consume, "/exchange/plain", []string{"receive /topic/plain.>"}, true},
	{"alias with options", consume, "/queue/plain?consumer.priority=1", []string{"receive /queue/plain"}, true},
	{"dead letters", send, "/queue/DLQ.plain", []string{"send /queue/DLQ.plain"}, false},
	{"dead letters", consume, "/queue/DLQ.plain", []string{"receive /queue/DLQ.plain"}, false},
	{"dead letters", browse, "/queue/DLQ.plain", []string{"receive /queue/DLQ.plain"}, false},
	{"declared subscription", join, "/topic/prices", []string{"receive /topic/prices"}, false},
}

// nearMisses are what a user has in place of a right: the other right, the right on the
// other kind of destination, and the right on names that are near, narrower or the source's.
func nearMisses(need string) []string {
	right, pattern, _ := strings.Cut(need, " ")
	misses := []string{
		strings.NewReplacer("send", "receive", "receive", "send").Replace(right) + " " + pattern,
		right + " " + strings.NewReplacer("/queue/", "/topic/", "/topic/", "/queue/").Replace(pattern),
		right + " " + strings.TrimRight(pattern, "*>") + "z",
	}
	if source := strings.Replace(need, "DLQ.", "", 1); source != need {
		misses = append(misses, source)
	}
	return misses
}

func rightsOf(grants []string) string {
	patterns := map[string][]string{}
	for _, grant := range grants {
		right, pattern, _ := strings.Cut(grant, " ")
		patterns[right] = append(patterns[right], "'"+pattern+"'")
	}
	return fmt.Sprintf("send: [%s], receive: [%s], admin: [%s]",
		strings.Join(patterns["send"], ","), strings.Join(patterns["receive"], ","), strings.Join(patterns["admin"], ","))
}

// trial is a user who takes a road.
type trial struct {
	road
	grants  []string
	allowed bool
}

// trials has those who are refused first, since a binding that is made stays.
func (r road) trials() (trials []trial) {
	var asAdmin []string
	for i, need := range r.needs {
		trials = append(trials, trial{r, slices.Concat(r.needs[:i], r.needs[i+1:], nearMisses(need)), false})
		asAdmin = append(asAdmin, "admin "+strings.Fields(need)[1])
	}
	return append(trials, trial{r, r.needs, true}, trial{r, asAdmin, true})
}

func TestEachRoadTakesItsRightsOnEachProtocol(t *testing.T) {
	t.Parallel()
	var trials []trial
	for _, r := range roads {
		trials = append(trials, r.trials()...)
	}
	yaml := declarations + "users:\n"
	for i, trial := range trials {
		yaml += user(fmt.Sprint("u", i), rightsOf(trial.grants))
	}
	for _, scheme := range schemes {
		t.Run(scheme, func(t *testing.T) {
			s := start(t, yaml)
			for i, trial := range trials {
				switch err := s.take(scheme, as(fmt.Sprint("u", i)), trial.verb, trial.address, "declared"); {
				case scheme == "http" && trial.spelt && (trial.allowed || err != nil): // it need not work, and must not get round
				case trial.allowed && err != nil, !trial.allowed && !isDenial(err):
					t.Errorf("%s, %s %s with %q: allowed is %t, and got %v", trial.name, trial.verb, trial.address, trial.grants, trial.allowed, err)
				}
			}
		})
	}
}

// take tries a road, and leaves it again. Over HTTP, to consume is to browse.
func (s *server) take(scheme string, l login, v verb, address, subscription string) error {
	switch {
	case v == send:
		return s.send(scheme, l, address, "body")
	case scheme == "amqp":
		return s.takeByAMQP(l, v, address, subscription)
	case scheme == "http":
		q := api.Query{Destination: address}
		if v == join {
			q = api.Query{Subscription: subscription}
		}
		return s.api(scheme, l).Do(patiently(s.t), api.Browse, q)
	}
	c, err := s.dialSTOMP(scheme, l)
	if err != nil {
		return err
	}
	headers := map[verb][]string{browse: {"browser:true"}, join: {"subscription-name:" + subscription, "durable:true", "shared:true"}}[v]
	err = c.try(frame.Subscribe, "", append(headers, "id:0", "ack:client", "destination:"+address)...)
	return cmp.Or(err, c.Disconnect(patiently(s.t)))
}

func (s *server) takeByAMQP(l login, v verb, address, subscription string) error {
	conn, session, err := s.dialAMQP("amqp", l)
	if err != nil {
		return err
	}
	options := map[verb]*amqp.ReceiverOptions{
		browse: {SourceDistributionMode: amqp.SourceDistributionModeCopy},
		join:   {Name: subscription, SourceDurability: amqp.DurabilityUnsettledState, SourceCapabilities: []string{"shared", "global"}},
	}[v]
	_, err = session.NewReceiver(patiently(s.t), address, options)
	if err != nil && !strings.Contains(err.Error(), string(amqp.ErrCondUnauthorizedAccess)) {
		s.t.Errorf("%s: a JMS client would not take this for a security exception: %v", address, err)
	}
	return cmp.Or(err, conn.Close())
}

func TestAdministeringTakesItsOwnRight(t *testing.T) {
	t.Parallel()
	s := start(t, "declare: [/queue/DLQ.a, /queue/DLQ.b]\nusers:\n"+root+user("worker", "send: '/queue/>', receive: '/queue/>'")+
		user("partial", "admin: /queue/DLQ.a, send: /queue/a")+"- {name: unstated, password: secret}")
	own, other := api.Query{Destination: "/queue/DLQ.a"}, api.Query{Destination: "/queue/DLQ.b"}
	for _, c := range []struct {
		route api.Route
		query api.Query
		may   string
	}{
		{api.Pause, own, "root partial"}, {api.Pause, other, "root"},
		{api.Resume, own, "root partial"}, {api.Resume, other, "root"},
		{api.Purge, own, "root partial"}, {api.Purge, other, "root"},
		{api.CancelDelayed, own, "root partial"}, {api.CancelDelayed, other, "root"},
		{api.Redrive, api.Query{Destination: "/queue/DLQ.a", To: "/queue/a"}, "root partial"},
		{api.Redrive, api.Query{Destination: "/queue/DLQ.a", To: "/queue/b"}, "root"},
		{api.Redrive, api.Query{Destination: "/queue/DLQ.b", To: "/queue/a"}, "root"},
		{api.Restore, api.Query{}, "root"},
		{api.CloseConnection, api.Query{ID: "1"}, "root"},
		{api.DeleteDestination, other, "root"},
	} {
		for _, name := range []string{"worker", "unstated", "partial", "root"} {
			err := s.api("http", as(name)).Do(patiently(t), c.route, c.query)
			refusal, is := errors.AsType[*api.Error](err)
			refused := is && refusal.Status == http.StatusForbidden
			if refused == (strings.Contains(c.may, name)) {
				t.Errorf("%s, %s %+v: got %v", name, c.route.Pattern(), c.query, err)
			}
		}
	}
}

func TestListsAndPatternsOverHTTPShowOnlyWhatTheUserMayReceive(t *testing.T) {
	t.Parallel()
	s := start(t, "declare: ['/topic/hidden::filled', {topic: /topic/hidden, subscription: s}]\nbridges: [{name: b, from: /topic/hidden, to: /topic/hidden2}]\n"+
		"users:\n"+root+user("reader", "admin: '/queue/>'"))
	admin := s.connect(withID(as("root"), "hidden")).subscribe("/queue/filled", "selector:false")
	admin.send("/topic/hidden", "hidden")
	admin.send("/topic/hidden", "hidden", "delivery-delay:3600000")
	for _, route := range []api.Route{api.ListDestinations, api.ListSubscriptions, api.ListConnections, api.ListBridges, api.ListDelayed, api.Export} {
		for name, sees := range map[string]bool{"root": true, "reader": false} {
			var text []byte
			answer, err := s.api("http", as(name)).Open(patiently(t), route, api.Query{}, nil)
			if err == nil {
				text, err = io.ReadAll(answer)
				must(t, errors.Join(err, answer.Close()))
			}
			if strings.Contains(string(text), "hidden") != sees || err != nil && !isDenial(err) {
				t.Errorf("%s, %s: got %s, %v", name, route.Path, text, err)
			}
		}
	}
	_, err := s.api("http", as("reader")).Work(patiently(t), api.Purge, api.Query{Destination: "/queue/>"}, nil, nil)
	if err != nil {
		expectDenial(t, err)
	}
	s.connect(as("root")).subscribe("/queue/filled").expect("hidden")
}

func TestAQueueWildcardLeavesOutQueuesThatForbiddenTopicsFill(t *testing.T) {
	t.Parallel()
	s := start(t, "declare: ['/topic/secret::early']\nusers:\n"+root+user("reader", "receive: '/queue/>'"))
	admin := s.connect(as("root"))
	admin.send("/topic/secret", "first")
	reader := s.connect(as("reader")).subscribe("/queue/>")
	for _, later := range []string{"/topic/secret::late", "/queue/Consumer.app.VirtualTopic.secret"} {
		s.connect(as("root")).subscribe(later).leave()
	}
	admin.send("/topic/secret,/topic/VirtualTopic.secret", "second")
	admin.send("/queue/open", "open")
	reader.expect("open")
	admin.subscribe("/queue/early").expect("first", "second")
	admin.subscribe("/queue/late").expect("second")
	admin.subscribe("/queue/Consumer.app.VirtualTopic.secret").expect("second")
}

func TestBindingAQueueEndsTheReadersWhoLackItsTopic(t *testing.T) {
	t.Parallel()
	s := start(t, "users:\n"+root+user("reader", "receive: '/queue/>'"))
	reader := s.connect(as("reader")).subscribe("/queue/a")
	s.connect(as("root")).subscribe("/topic/secret::a")
	reader.expectEnd(denied + " to receive from /topic/secret")
}

func TestARefusedSendLeavesNothing(t *testing.T) {
	t.Parallel()
	s := start(t, "users:\n"+root+user("shop", "send: /queue/a"))
	for _, scheme := range schemes[:3] {
		expectDenial(t, s.send(scheme, as("shop"), "/queue/a,/queue/b", "half"))
	}
	_, session, err := s.dialAMQP("amqp", as("shop"))
	must(t, err)
	relay, err := session.NewSender(patiently(t), "", nil)
	must(t, err)
	for _, to := range []string{"/queue/b", "/queue/b", "/queue/a"} {
		m := &amqp.Message{Data: [][]byte{[]byte("relayed")}, Properties: &amqp.MessageProperties{To: &to}}
		if err := relay.Send(patiently(t), m, nil); (err == nil) != (to == "/queue/a") {
			t.Errorf("by the anonymous relay to %s: %v", to, err)
		}
	}
	s.connect(as("root")).subscribe("/queue/a").expect("relayed")
	page, err := api.Call[api.Page[api.Destination]](patiently(t), s.api("http", as("root")), api.ListDestinations, api.Query{})
	if err != nil || page.Total != 1 {
		t.Errorf("want only /queue/a, got %+v, %v", page, err)
	}
	if want := `user=shop destination=/queue/b cause="user \"shop\" is not authorized`; !strings.Contains(s.logged(), want) {
		t.Errorf("the log lacks %s:\n%s", want, s.logged())
	}
}
