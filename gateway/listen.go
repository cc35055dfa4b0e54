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
	socket       net.Listener
	bound        config.Listener
	certificates *certificates
}

// listen binds all of the addresses, or none.
func listen(cfg *config.Config) ([]listener, error) {
	if err := cfg.CheckListeners(); err != nil {
		return nil, err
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
	socket, err := listenTCP(want.Address, want.String())
	if err != nil {
		return listener{}, err
	}
	port := socket.Addr().(*net.TCPAddr).AddrPort().Port()
	want.Address = netip.AddrPortFrom(want.Address.Addr(), port)
	files := newCertificates(want.TLS)
	return listener{inbound.Layered{Listener: socket, Layers: layersOf(want, files)}, want, files}, nil
}

func listenTCP(address netip.AddrPort, name string) (net.Listener, error) {
	socket, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(address))
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("cannot listen on %s: %w; stop the program that has the port, or choose another", name, syscall.EADDRINUSE)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", name, err)
	}
	return socket, nil
}

func layersOf(l config.Listener, files *certificates) (layers []inbound.Layer) {
	if l.IsSecure() {
		layers = append(layers, inbound.TLSLayer(files.config()))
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
