package bridges

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jmsgate/gateway/bridge"
	"jmsgate/gateway/config"
	"jmsgate/integration/internal/proxy"
	"jmsgate/integration/internal/rig"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// certificate writes the self-signed one of package httptest, which is for 127.0.0.1.
func certificate(t *testing.T) (cert, key string) {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	pair := donor.TLS.Certificates[0]
	private, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	cert, key = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	check(t, errors.Join(err,
		os.WriteFile(cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}), 0o600),
		os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600)))
	return cert, key
}

// remote is a gateway that a bridge reaches through a proxy.
type remote struct {
	*rig.Gateway
	link *proxy.Proxy
	// url goes past the proxy.
	url         string
	tls, config string
}

func startRemote(t *testing.T, scheme, config string) remote {
	r, url, files := remote{}, scheme+"://"+freeAddress(t), ""
	if scheme == "stomp+tls" || scheme == "wss" || scheme == "amqps" {
		cert, key := certificate(t)
		files, r.tls = fmt.Sprintf(", tls: {cert: %q, key: %q}", cert, key), fmt.Sprintf(", tls: {ca: %q}", cert)
	}
	r.config = fmt.Sprintf("%s  - {url: %q%s}\n%s", rig.Listeners(""), url, files, config)
	r.Gateway = rig.Start(t, r.config, rig.Embedded)
	r.link, r.url = proxy.New(t, url), url
	return r
}

func (r remote) end(destination string) string {
	return fmt.Sprintf("{url: %q, destination: %q%s}", r.link.URL, destination, r.tls)
}

func bridged(from, to string, more ...string) string {
	return named(fmt.Sprintf("b%x", len(from)), from, to, more...)
}

func named(name, from, to string, more ...string) string {
	return fmt.Sprintf("  - {name: %s, from: %s, to: %s, %s}\n", name, from, to, strings.Join(more, ", "))
}

func onEachProtocol(t *testing.T, test func(t *testing.T, scheme string)) {
	onEach(t, []string{"stomp", "amqp"}, test)
}

func onEach(t *testing.T, schemes []string, test func(t *testing.T, scheme string)) {
	t.Parallel()
	for _, scheme := range schemes {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			test(t, scheme)
		})
	}
}

func TestAMessageGoesToAnotherGatewayAndBack(t *testing.T) {
	onEach(t, []string{"stomp", "stomp+tls", "ws", "wss", "amqp", "amqps"}, func(t *testing.T, scheme string) {
		far := startRemote(t, scheme, "users: [{name: shop, password: 'p@ss'}]")
		far.link.URL = strings.Replace(far.link.URL, "://", "://shop:p%40ss@", 1)
		g := rig.Start(t, "bridges:\n"+bridged("/topic/in.>", far.end("/queue/far.>"))+bridged(far.end("/queue/far.*"), "/queue/out.*"), rig.Embedded)
		watcher, out := g.Subscribe("/topic/in.a"), g.Subscribe("/queue/out.a")
		kept := []string{
			"priority:7", "correlation-id:c", "JMSXGroupID:g", "color:red", "type:t", "reply-to:/topic/r", "persistent:true",
			fmt.Sprint("expires:", time.Now().Add(time.Hour).UnixMilli()),
		}
		for _, m := range [][]string{
			{"text"}, {""}, {"by\x00tes", "content-length:6"}, {strings.Repeat("long", 200_000)},
			{`{"map":{"entry":[{"string":"n","int":1}]}}`, "transformation:jms-map-json"},
		} {
			g.Connect().Send("/topic/in.a", m[0], append(m[1:], kept...)...)
			sent := watcher.Next().Headers
			got := out.Take(m[0]).Has(kept...).Has(m[1:]...).Has("message-id:"+sent["message-id"], "timestamp:"+sent["timestamp"])
			if got.Lacks("jmsgate-message-id", "jmsgate-dedupe-id"); len(m) == 1 {
				got.Lacks("content-length")
			}
		}
	})
}

func TestCutLinksLoseAndRepeatNothing(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, scheme string) {
		far := startRemote(t, scheme, "")
		g := rig.Start(t, "bridges:\n"+bridged("/queue/in", far.end("/queue/far"))+bridged(far.end("/queue/far"), "/queue/out"), rig.Embedded)
		bodies, out := numbers(12_000), g.Subscribe("/queue/out", "ack:client", "prefetch-count:0")
		for i := 0; i < len(bodies); i += 3000 {
			c := g.Connect()
			for _, body := range bodies[i : i+3000] {
				c.Post("/queue/in", body)
			}
			c.Flush()
			out.Expect(bodies[i])
			far.link.Cut()
			c.Sync()
			far.link.Mend()
			out.Expect(bodies[i+1 : i+3000]...)
		}
		g.Connect().Mark("/queue/in")
		rig.ExpectInAnyOrder(t, out.UntilMarker())
	})
}

func TestARemoteTopicKeepsWhatIsPublishedWhileABridgeIsAway(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, scheme string) {
		far := startRemote(t, scheme, "")
		g := rig.Start(t, "bridges:\n"+bridged(far.end("/topic/t.>"), "/queue/out.>", "selector: n > 1"), rig.Embedded)
		publisher := far.Connect()
		awaitSubscription(g, func() { publisher.Send("/topic/t.probe", "probe", "n:2") })
		g.Stop()
		for _, n := range numbers(4) {
			publisher.Send("/topic/t.a.b", n, "n:"+n)
		}
		g.Start()
		g.Subscribe("/queue/out.a.b").Expect("2", "3")
	})
}

// awaitSubscription publishes until a message has reached /queue/out.probe.
func awaitSubscription(g *rig.Gateway, publish func()) {
	c := g.Connect()
	for deadline := time.Now().Add(g.Patience); time.Now().Before(deadline) && len(c.Browse("/queue/out.probe")) == 0; {
		publish()
	}
}

func TestARemoteThatIsFullHoldsTheBacklogButNotAMessageTooLarge(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, scheme string) {
		far := startRemote(t, scheme, "limits: {max_message_size: 1MiB}\n"+rig.Policy("max_backlog: 5"))
		g := rig.Start(t, "bridges:\n"+bridged("/queue/in", far.end("/queue/far")), rig.Embedded)
		large, bodies := strings.Repeat("x", 3<<20), numbers(30)
		g.Connect().SendAll("/queue/in", append([]string{"first", large}, bodies...)...)
		g.Subscribe("/queue/DLQ.in").Take(large)
		for c := far.Connect(); len(c.Browse("/queue/far")) < 5; {
			c.Sync()
		}
		far.Subscribe("/queue/far").Expect(append([]string{"first"}, bodies...)...)
	})
}

func TestAMessageTooLargeForThisGatewayIsADeadLetterHere(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, scheme string) {
		far, large := startRemote(t, scheme, ""), strings.Repeat("x", 2<<20)
		far.Connect().SendAll("/queue/far", "before", large, "after")
		g := rig.Start(t, "limits: {max_message_size: 1MiB}\nbridges:\n"+bridged(far.end("/queue/far"), "/queue/out"), rig.Embedded)
		g.Subscribe("/queue/out").Expect("before", "after")
		g.Subscribe("/queue/DLQ.far").Take(large).Has("original-broker:" + far.link.URL)
		g.Stop()
		far.ExpectQueue("/queue/far")
	})
}

func TestTwoWayBridgesToARemoteDoNotLoop(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, scheme string) {
		far := startRemote(t, scheme, "")
		expectNoEcho(t, far.Gateway, rig.Start(t, "bridges:\n"+bridged("/topic/t", far.end("/topic/t"))+bridged(far.end("/topic/t"), "/topic/t"), rig.Embedded))
	})
}

func TestTwoGatewaysThatEachPushDoNotLoop(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, scheme string) {
		a := startRemote(t, scheme, "")
		b := startRemote(t, scheme, "bridges:\n"+bridged("/topic/t", a.end("/topic/t")))
		a.Configure(a.config + "bridges:\n" + bridged("/topic/t", b.end("/topic/t")))
		a.Restart()
		expectNoEcho(t, a.Gateway, b.Gateway)
	})
}

func expectNoEcho(t *testing.T, far, g *rig.Gateway) {
	t.Helper()
	// A remote subscription begins only when its bridge has connected.
	probes := g.Subscribe("/topic/t")
	for publisher, deadline := far.Connect(), time.Now().Add(g.Patience); len(probes.Unread()) == 0 && time.Now().Before(deadline); {
		publisher.Send("/topic/t", "probe")
		probes.Sync()
	}
	here, there := g.Subscribe("/topic/t", "selector:n = '1'"), far.Subscribe("/topic/t", "selector:n = '1'")
	for i, from := range []*rig.Gateway{g, far, g, far} {
		body := fmt.Sprint(i)
		from.Connect().Send("/topic/t", body, "n:1")
		here.Expect(body)
		there.Expect(body)
	}
	g.Connect().Send("/topic/t", "ping", "n:1")
	far.Connect().Send("/topic/t", "pong", "n:1", "JMSGateBridged:"+there.Take("ping").Headers["JMSGateBridged"])
	here.Expect("ping", "pong")
}

func TestARefusedLoginKeepsTheBacklogAndFailsTheCheck(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, scheme string) {
		far := startRemote(t, scheme, "users: [{name: shop, password: right}]")
		far.link.URL = strings.Replace(far.link.URL, "://", "://shop:wrong@", 1)
		g := rig.Start(t, "bridges:\n"+bridged("/queue/in", far.end("/queue/far")), rig.Embedded)
		g.Connect().SendAll("/queue/in", "a", "b")
		cfg, err := config.Parse("bridge.yaml", []byte(g.YAML()))
		check(t, err)
		if err := bridge.Check(cfg.Bridges); err == nil || !strings.Contains(err.Error(), "login") || strings.Contains(err.Error(), ":wrong") {
			t.Errorf("the check says %v", err)
		}
		g.Configure("bridges:\n" + bridged("/queue/in", strings.Replace(far.end("/queue/far"), "wrong", "right", 1)))
		g.Restart()
		far.Connect("login:shop", "passcode:right").Subscribe("/queue/far").Expect("a", "b")
	})
}

func TestTwinsAtARemoteBothCross(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, scheme string) {
		far := startRemote(t, scheme, "")
		g := rig.Start(t, "bridges:\n"+bridged(far.end("/queue/far"), "/queue/out"), rig.Embedded)
		for _, body := range []string{"twin", "twin", "last"} {
			far.Connect().Send("/queue/far", body, "jmsgate-message-id:own", "timestamp:1")
		}
		g.Subscribe("/queue/out").Expect("twin", "twin", "last")
	})
}

func TestTwoMessagesWithOneIDOfTheSendersBothReachARemote(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, scheme string) {
		far := startRemote(t, scheme, "")
		g := rig.Start(t, "bridges:\n"+bridged("'/queue/in.*'", far.end("/queue/all")), rig.Embedded)
		all := far.Subscribe("/queue/all")
		for _, name := range []string{"eu", "us"} {
			g.Connect().Send("/queue/in."+name, name, "jmsgate-message-id:own", "dedupe-id:1")
			all.Take(name)
		}
	})
}
