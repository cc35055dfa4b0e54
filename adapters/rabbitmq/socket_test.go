package rabbitmq

import (
	"net"
	"testing"
	"testing/synctest"
)

func TestASilentBrokerEndsABlockedWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		defer far.Close()
		s := newSocket(near, loneHeartbeat)
		go func() { _, _ = s.Read(make([]byte, 1)) }()
		if _, err := s.Write([]byte("never read")); err == nil {
			t.Error("the write did not fail")
		}
	})
}
