// Package loopback finds ports for programs that cannot choose their own.
package loopback

import "net"

// Addresses returns different host:port pairs on which nothing listened a moment ago.
func Addresses(count int) (addresses []string, err error) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, nil
}

// Port is that of one of the Addresses.
func Port(address string) string {
	_, port, _ := net.SplitHostPort(address) // Addresses has made it
	return port
}
