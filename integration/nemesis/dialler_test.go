//go:build integration

package nemesis

import (
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// socketQuery asks for one socket; see inet_diag_req_v2 in sock_diag(7).
type socketQuery struct {
	unix.NlMsghdr
	Family, Protocol            uint8
	_                           [6]byte
	SourcePort, DestinationPort [2]byte
	Source, Destination         [16]byte
	_                           uint32
	Cookie                      int64
}

// farEnd names the socket that dialled a loopback connection, unless it is gone. All gateways
// dial the same advertised addresses from the same host, so nothing else tells them apart.
func farEnd(conn net.Conn) (string, error) {
	const anyCookie, typeAt, inodeAt = -1, 4, 84
	host := [16]byte{127, 0, 0, 1}
	query := socketQuery{Family: unix.AF_INET, Protocol: unix.IPPROTO_TCP, Source: host, Destination: host, Cookie: anyCookie}
	query.Len, query.Type, query.Flags = uint32(binary.Size(query)), unix.SOCK_DIAG_BY_FAMILY, unix.NLM_F_REQUEST
	binary.BigEndian.PutUint16(query.SourcePort[:], uint16(conn.RemoteAddr().(*net.TCPAddr).Port))
	binary.BigEndian.PutUint16(query.DestinationPort[:], uint16(conn.LocalAddr().(*net.TCPAddr).Port))

	descriptor, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return "", err
	}
	kernel, answer := os.NewFile(uintptr(descriptor), "sock_diag"), make([]byte, 1024)
	defer kernel.Close()
	if err = binary.Write(kernel, binary.NativeEndian, query); err == nil {
		_, err = kernel.Read(answer)
	}
	if err != nil || binary.NativeEndian.Uint16(answer[typeAt:]) == unix.NLMSG_ERROR {
		return "", err
	}
	return fmt.Sprintf("socket:[%d]", binary.NativeEndian.Uint32(answer[inodeAt:])), nil
}

func (g *gateway) holds(socket string) bool {
	p := g.process.Load()
	if p == nil {
		return false
	}
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.Process.Pid)) // the pattern is sound
	return slices.ContainsFunc(descriptors, func(descriptor string) bool {
		target, err := os.Readlink(descriptor)
		return err == nil && target == socket
	})
}
