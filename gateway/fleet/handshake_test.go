package fleet

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func testTLS() *tls.Config {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	return &tls.Config{Certificates: server.TLS.Certificates, RootCAs: roots}
}

func TestLinksUnderTLS(t *testing.T) {
	a, b := pair(t, Options{Secret: "s", TLS: testTLS()})
	a.asks(b)
	proxy, host := b.attach(a)
	flood(host)
	if _, err := proxy.Receive(); err != nil {
		t.Fatal(err)
	}
}

func TestAMistakeIsLoggedOnce(t *testing.T) {
	untrusting := testTLS()
	untrusting.RootCAs = x509.NewCertPool()
	for name, c := range map[string]struct {
		caller, callee Options
		want           string
	}{
		"another secret":  {Options{Secret: "one"}, Options{Secret: "two"}, "differ in fleet.secret"},
		"a load balancer": {Options{}, Options{Advertise: "127.0.0.1:1"}, "not a load balancer"},
		"no way back":     {Options{Advertise: "127.0.0.1:1"}, Options{}, "cannot call back to fleet.advertise, 127.0.0.1:1"},
		"TLS there":       {Options{}, Options{TLS: testTLS()}, "fleet.tls"},
		"TLS here":        {Options{TLS: testTLS()}, Options{}, "fleet.tls"},
		"another ca":      {Options{TLS: untrusting}, Options{TLS: testTLS()}, "unknown authority"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			socket := listen(t, "127.0.0.1:0")
			a, b := start(t, c.caller), startOn(t, socket, c.callee)
			a.Meet([]string{socket.Addr().String()})
			time.Sleep(3 * redialEvery) // for a flood to show
			a.logsOnce(c.want)
			a.reaches()
			b.reaches()
			if n := strings.Count(b.log(), "\n"); n > 2 {
				t.Errorf("the callee logged:\n%s", b.log())
			}
		})
	}
}

func TestTwoGatewaysWithOneAddress(t *testing.T) {
	t.Parallel()
	a, b := pair(t, Options{})
	twin := start(t, Options{Advertise: b.Self()})
	twin.logsOnce("fleet.advertise leads to another gateway")
	twin.Meet([]string{a.Self()})
	twin.logsOnce("give each its own fleet.advertise")
	a.asks(b)
	if len(a.changes) > 0 {
		t.Errorf("the twin disturbed the link: %s", <-a.changes)
	}
}

func (g *gateway) dials(other *gateway) *link {
	k, err := g.dial(g.t.Context(), other.Self())
	if err != nil {
		g.t.Fatal(err)
	}
	g.t.Cleanup(k.close)
	return k
}

func wantRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if reason, _ := errors.AsType[refusal](err); !strings.Contains(string(reason), want) {
		t.Errorf("got %v, want a refusal with %q", err, want)
	}
}

func TestAnotherVersionIsRefused(t *testing.T) {
	a, b := start(t, Options{}), start(t, Options{})
	_, err := a.dials(b).greet(identity{Version: version + 1})
	wantRefusal(t, err, "link version")
}

func TestAProofServesOnlyItsOwnConnection(t *testing.T) {
	a, b := start(t, Options{Secret: "s"}), start(t, Options{Secret: "s"})
	b.ServeAdmin(http.NotFoundHandler())
	first, second := a.dials(b), a.dials(b)
	g, err := first.greet(a.self)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := second.exchange(pathHello, g.Caller, new(hello)); err != nil {
		t.Fatal(err)
	}
	_, err = second.exchange(pathProof, g.proof("s", roleCaller), new([]byte))
	wantRefusal(t, err, "fleet.secret")
	for _, path := range []string{pathBeat, pathAsk, pathAttach, pathAdmin + "/api"} {
		wantRefusal(t, second.call(t.Context(), path, nil, nil), errStranger.Error())
	}
	if _, err = first.exchange(pathProof, g.proof("s", roleCaller), new([]byte)); err != nil {
		t.Fatal(err)
	}
}

func TestACalleeMustProveItselfToo(t *testing.T) {
	a := start(t, Options{Secret: "s"})
	impostor := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := `"AAAA"`
		if r.URL.Path == pathHello {
			answer = `{"version": 1, "address": "` + r.Host + `"}`
		}
		_, _ = w.Write([]byte(answer))
	}))
	impostor.Config.Protocols = a.protocols()
	impostor.Start()
	defer impostor.Close()
	a.Meet([]string{impostor.Listener.Addr().String()})
	a.logsOnce("differ in fleet.secret")
	a.reaches()
}
