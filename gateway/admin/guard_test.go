package admin

import (
	"context"
	"net"
	"net/http"
	"testing"
)

// Tests listen on loopback alone, so this one stands in for a request to another interface.
func TestNamesBeyondLoopback(t *testing.T) {
	r := new(http.Request).WithContext(context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)}))
	for name, isPrivate := range map[string]bool{
		"jmsgate": true, "jmsgate.shop.svc.cluster.local": true, "host.docker.internal": true, "192.0.2.1": true,
		"other.example": false, "local.other.example": false,
	} {
		if isOurs(name, r, false) != isPrivate || !isOurs(name, r, true) {
			t.Errorf("%s: want %t without users, and true with them", name, isPrivate)
		}
	}
}
