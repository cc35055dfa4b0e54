package bridge

import (
	"bytes"
	"context"
	"time"

	"jmsgate/gateway/stomp"
	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
)

const heartBeat = 5 * time.Second

// stompEnd is a STOMP connection, to either end of a bridge.
type stompEnd struct {
	End
	flavour flavour
	conn    *client.Conn
	peer    stomp.Peer
}

func dialSTOMP(ctx context.Context, end End, clientID string) (*stompEnd, error) {
	r := end.Remote
	options := client.Options{
		Login: r.login.Username(), Host: r.virtualHost(), HeartBeat: heartBeat, TLS: r.TLS,
		Versions: []frame.Version{frame.V11, frame.V12},
		Limits:   frame.Limits{MaxBody: largestMessage, MaxHeaderBytes: 4 << 20, MaxHeaders: 20_000},
	}
	options.Passcode, _ = r.login.Password()
	if clientID != "" {
		options.Headers = []client.Header{{Name: "client-id", Value: clientID}}
	}
	address := r.url
	if options.Host != "" {
		address.Path, address.RawPath = "", ""
	}
	conn, err := client.Dial(ctx, address.String(), options)
	if err != nil {
		return nil, err
	}
	return &stompEnd{end, flavourOf(conn.Server()), conn, stomp.Peer{Version: conn.Version(), Dialect: dialectOf(conn.Server())}}, nil
}

// address is how the broker knows a destination. Artemis has prefixes only if it is
// configured with them, so it is told the kind in a header.
func (e *stompEnd) address(d semantics.Destination) (address, kind string) {
	switch {
	case e.Verbatim != "":
		return e.Verbatim, ""
	case e.flavour != artemis:
		return d.Kind.Prefix() + e.flavour.spell(d), ""
	case d.Kind == semantics.Queue:
		return e.flavour.spell(d), "ANYCAST"
	}
	return e.flavour.spell(d), "MULTICAST"
}

func (e *stompEnd) gateway() string {
	id, _, _ := bytes.Cut(e.conn.Connected().Get("session"), []byte("."))
	return e.flavour.gateway(string(id))
}

func (e *stompEnd) close() { _ = e.conn.Close() } // nothing that was confirmed depends on it
