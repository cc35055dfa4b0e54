package gateway

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"syscall"

	"jmsgate/gateway/config"
)

type listener struct {
	socket net.Listener
	bound  config.Listener
}

// listen binds all of the addresses, or none.
func listen(cfg *config.Config) ([]listener, error) {
	for _, want := range cfg.Listeners {
		if err := cfg.Permits(want); err != nil { // only in a config that was built by hand
			return nil, fmt.Errorf("cannot listen on %s: %w", want, err)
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
	return listener{socket, want}, nil
}

func closeListeners(listeners []listener) {
	for _, l := range listeners {
		_ = l.socket.Close() // it has served no one
	}
}
