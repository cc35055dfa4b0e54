//go:build integration && linux

package crossing

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"
)

// link is a toxiproxy between the gateway and one broker.
type link struct {
	*toxiproxy.Proxy
}

// newLink has an address at once, since Kafka must know it before it starts.
func newLink(t testing.TB) link {
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	l := link{toxiproxy.NewProxy(server, "link", "127.0.0.1:0", "")}
	must(t, l.Start())
	t.Cleanup(l.Stop)
	return l
}

func (l link) leadTo(t testing.TB, upstream string) {
	must(t, l.Update(&toxiproxy.Proxy{Listen: l.Listen, Upstream: upstream, Enabled: true}))
}

// linkTo returns a link to a URL's host, and the URL that goes through it.
func linkTo(t testing.TB, direct string) (link, string) {
	u, err := url.Parse(direct)
	must(t, err)
	l := newLink(t)
	l.leadTo(t, u.Host)
	u.Host = l.Listen
	return l, u.String()
}

func (l link) poison(t testing.TB, toxic, stream, attributes string) {
	_, err := l.Toxics.AddToxicJson(strings.NewReader(
		fmt.Sprintf(`{"name": %q, "type": %[1]q, "stream": %q, "attributes": {%s}}`, toxic, stream, attributes)))
	must(t, err)
}

// throttle limits what reaches the broker.
func (l link) throttle(t testing.TB, bytesPerSecond int) {
	l.poison(t, "bandwidth", "upstream", fmt.Sprintf(`"rate": %d`, bytesPerSecond/1000))
}

// cut first loses only the broker's answers, so that it has done work of which the gateway never hears.
func (l link) cut(t testing.TB) {
	l.poison(t, "timeout", "downstream", `"timeout": 0`)
	time.Sleep(300 * time.Millisecond)
	l.Stop()
	must(t, l.Toxics.RemoveToxic(t.Context(), "timeout"))
	time.Sleep(500 * time.Millisecond)
	must(t, l.Start())
}

// cutOneSide ends the gateway's connections, while the broker keeps its side of them for a while.
func (l link) cutOneSide(t testing.TB) {
	l.poison(t, "slow_close", "upstream", `"delay": 3000`)
	l.poison(t, "timeout", "downstream", `"timeout": 0`)
	time.Sleep(300 * time.Millisecond)
	must(t, l.Toxics.RemoveToxic(t.Context(), "timeout")) // which closes what it has held
	time.Sleep(3 * time.Second)
	must(t, l.Toxics.RemoveToxic(t.Context(), "slow_close"))
}
