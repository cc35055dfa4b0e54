//go:build linux || darwin

package inbound

import (
	"net"

	"golang.org/x/sys/unix"
)

const unsentBytes = 128 << 10

// limitUnsent keeps the kernel from taking megabytes ahead of a slow reader. It would
// wake the writer only once a third of them had gone, and a subscriber that reads
// steadily would seem to have stalled.
func limitUnsent(socket net.Conn) {
	tcp, ok := socket.(*net.TCPConn)
	if !ok {
		return
	}
	if raw, err := tcp.SyscallConn(); err == nil {
		// Without it the connection works as well, but for that.
		_ = raw.Control(func(fd uintptr) {
			_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, unsentBytes)
		})
	}
}
