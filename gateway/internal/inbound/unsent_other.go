//go:build !linux && !darwin

package inbound

import "net"

// limitUnsent has no socket option to set here.
func limitUnsent(net.Conn) {}
