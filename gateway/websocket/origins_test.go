package websocket

import (
	"net"
	"net/http"
	"testing"
)

func TestWhichOriginsAreAdmitted(t *testing.T) {
	const browser = "Mozilla/5.0"
	loopback, outside := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}, &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)}
	listing := func(patterns ...string) Origins { return Origins{Listed: patterns} }
	for name, c := range map[string]struct {
		origins             Origins
		local               net.Addr
		host, origin, agent string
		want                bool
	}{
		"no origin":               {Origins{}, loopback, "any:1", "", "", true},
		"another site":            {Origins{}, loopback, "127.0.0.1:1", "https://other.test", browser, false},
		"another local port":      {Origins{}, loopback, "localhost:1", "http://localhost:2", browser, false},
		"a file":                  {Origins{}, loopback, "localhost:1", "null", browser, false},
		"its own address":         {Origins{}, loopback, "127.0.0.1:1", "http://127.0.0.1:1", "", true},
		"its own IPv6 address":    {Origins{}, loopback, "[::1]:1", "ws://[::1]:1", "", true},
		"localhost, no scheme":    {Origins{}, loopback, "localhost:1", "localhost:1", "", true},
		"rebinding to loopback":   {Origins{}, loopback, "other.test:1", "http://other.test:1", "", false},
		"rebinding to a network":  {Origins{}, outside, "other.test:1", "http://other.test:1", browser, false},
		"a library, by name":      {Origins{}, outside, "gateway:1", "http://gateway:1", "", true},
		"a name that TLS checked": {Origins{Certified: true}, loopback, "gateway:1", "https://gateway:1", browser, true},
		"another site, with TLS":  {Origins{Certified: true}, outside, "gateway:1", "https://other.test", browser, false},
		"listed":                  {listing("https://shop.test"), outside, "a:1", "https://Shop.test", browser, true},
		"another scheme":          {listing("https://shop.test"), outside, "a:1", "http://shop.test", browser, false},
		"a longer name":           {listing("https://*.shop.test"), outside, "a:1", "https://a.shop.test.other.test", browser, false},
		"a subdomain":             {listing("https://*.shop.test"), outside, "a:1", "https://a.shop.test", browser, true},
		"any port":                {listing("http://[::1]:*"), loopback, "a:1", "http://[::1]:5173", browser, true},
		"any page":                {listing("*"), outside, "a:1", "https://other.test", browser, true},
	} {
		request := &http.Request{Host: c.host, Header: http.Header{"Origin": {c.origin}, "User-Agent": {c.agent}}}
		if err := c.origins.admit(request, c.local); (err == nil) != c.want {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
