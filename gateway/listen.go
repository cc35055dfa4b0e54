package gateway

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"syscall"

	"jmsgate/gateway/config"
	"jmsgate/gateway/internal/inbound"
	"jmsgate/gateway/websocket"
)

type listener struct {
	socket net.Listener
	bound  config.Listener
}

// listen binds all of the addresses, or none.
func listen(cfg *config.Config) ([]listener, error) {
	for _, want := range cfg.Listeners { // these fail only in a config that was built by hand
		if err := cfg.Permits(want); err != nil {
			return nil, fmt.Errorf("cannot listen on %s: %w", want, err)
		}
		if want.IsSecure() && want.TLS == nil {
			return nil, fmt.Errorf("cannot listen on %s: it has no certificate", want)
		}
	}
	var listeners []listener
	for _, want := range cfg.Listeners {
		l, err := bind(want)
		if err != nil {
			closeListeners(listeners)
			return nil, err
		}
		listeners = append(listeners, l)
	}
	return listeners, nil
}

func bind(want config.Listener) (listener, error) {
	socket, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(want.Address))
	if errors.Is(err, syscall.EADDRINUSE) {
		return listener{}, fmt.Errorf("cannot listen on %s: %w; stop the program that has the port, or choose another",
			want, syscall.EADDRINUSE)
	}
	if err != nil {
		return listener{}, fmt.Errorf("cannot listen on %s: %w", want, err)
	}
	port := socket.Addr().(*net.TCPAddr).AddrPort().Port()
	want.Address = netip.AddrPortFrom(want.Address.Addr(), port)
	return listener{inbound.Layered{Listener: socket, Layers: layersOf(want)}, want}, nil
}

func layersOf(l config.Listener) (layers []inbound.Layer) {
	if l.IsSecure() {
		layers = append(layers, inbound.TLSLayer(l.TLS))
	}
	if l.IsWebSocket() {
		layers = append(layers, inbound.WebSocketLayer(websocket.Origins{Listed: l.Origins, Certified: l.IsSecure()}))
	}
	return layers
}

func closeListeners(listeners []listener) {
	for _, l := range listeners {
		_ = l.socket.Close() // it has served no one
	}
}
