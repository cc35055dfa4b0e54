package websocket

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strings"
)

// Origins say which web pages may connect. A browser lets any page open a WebSocket
// to any address, loopback included, and only names the page's origin.
type Origins struct {
	// Listed are in lower case, as a browser writes them. A * stands for any text.
	Listed []string
	// Certified says that clients have checked the server's name, as under TLS.
	Certified bool
}

func (o Origins) admit(request *http.Request, local net.Addr) error {
	origin := strings.ToLower(request.Header.Get("Origin"))
	if origin == "" || o.lists(origin) || o.isListenerItself(origin, request, local) {
		return nil
	}
	return fmt.Errorf("a page from %.100q may not connect; to allow it, add it to the listener's origins", origin)
}

// literally keeps the brackets of an IPv6 address from being read as a pattern.
var literally = strings.NewReplacer("[", `\[`, "]", `\]`)

func (o Origins) lists(origin string) bool {
	for _, pattern := range o.Listed {
		if matches, _ := path.Match(literally.Replace(pattern), origin); matches || pattern == "*" {
			return true
		}
	}
	return false
}

// isListenerItself is for libraries that send the address they dial as their origin.
// A page does the same once its owner has pointed its name at this machine (DNS
// rebinding), so a name counts only where that is ruled out.
func (o Origins) isListenerItself(origin string, request *http.Request, local net.Addr) bool {
	dialed := strings.ToLower(request.Host)
	if origin != dialed && !strings.HasSuffix(origin, "://"+dialed) {
		return false
	}
	name := (&url.URL{Host: dialed}).Hostname()
	if _, err := netip.ParseAddr(name); err == nil || name == "localhost" || o.Certified {
		return true
	}
	// A page cannot change the User-Agent of a handshake.
	isBrowser := strings.HasPrefix(request.UserAgent(), "Mozilla/")
	tcp, _ := local.(*net.TCPAddr)
	return !isBrowser && tcp != nil && !tcp.IP.IsLoopback()
}
