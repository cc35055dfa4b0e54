package faults

import (
	"bytes"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"jmsgate/gateway/stomp/frame"
	"jmsgate/integration/internal/rig"
)

// Whatever one client sends, it gets well-formed frames with nothing after an ERROR,
// its connection ends, no goroutine stays behind, and another client is still served.
func FuzzConnection(f *testing.F) {
	for _, connect := range []string{"", "CONNECT\n\n\x00", "STOMP\naccept-version:1.1\nheart-beat:100,100\n\n\x00", "CONNECT\naccept-version:1.2\nclient-id:c\n\n\x00"} {
		for _, frames := range []string{
			"",
			"SUBSCRIBE\nid:1\ndestination:/queue/a\nack:client\nselector:k > 1\n\n\x00SEND\ndestination:/queue/a\nk:2\ncontent-length:1\nreceipt:r\n\n\x00\x00" +
				"\nNACK\nid:1-1\nrequeue:false\n\n\x00ACK\nmessage-id:x\n\n\x00DISCONNECT\nreceipt:bye\n\n\x00",
			"SUBSCRIBE\nid:1\ndestination:/topic/>\nsubscription-name:n\ndurable:true\nshared:true\nack:client-individual\n\n\x00BEGIN\ntransaction:t\n\n\x00" +
				"SEND\ndestination:/topic/a\ntransaction:t\ndelivery-delay:5\nexpiration:9\na\\cb:\\n\n\nx\x00COMMIT\ntransaction:t\n\n\x00" +
				"\nBEGIN\ntransaction:t\n\n\x00ACK\nid:1-1\ntransaction:t\n\n\x00ABORT\ntransaction:t\nrequeue:true\n\n\x00UNSUBSCRIBE\nid:1\nsubscription-name:n\n\n\x00",
			"SEND\r\ndestination:a\r\npriority:12\r\n\r\n\x00SEND\ndest",
		} {
			f.Add([]byte(connect + frames))
		}
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		synctest.Test(t, func(t *testing.T) {
			g := rig.StartInMemory(t, "")
			expectWellFormed(t, converse(t, g, input))
			g.Subscribe(g.Queue("bystander")).ExpectOnly()
			g.Restart()
		})
	})
}

// converse pauses at each line end that follows a frame, so that an input can answer a delivery.
func converse(t *testing.T, g *rig.InMemory, input []byte) []byte {
	socket := g.Socket()
	defer socket.Close()
	if err := socket.SetDeadline(time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	written := make(chan struct{})
	go func() {
		defer close(written)
		for part := range bytes.SplitAfterSeq(input, []byte("\x00\n")) {
			_, _ = socket.Write(part) // the gateway may have closed
			<-time.After(7 * time.Millisecond)
		}
		_ = socket.(interface{ CloseWrite() error }).CloseWrite()
	}()
	output, err := io.ReadAll(socket)
	if <-written; err != nil {
		t.Fatalf("the gateway did not close: %v", err)
	}
	return output
}

func expectWellFormed(t *testing.T, output []byte) {
	reader := frame.NewReader(bytes.NewReader(output), frame.Limits{MaxHeaderBytes: len(output), MaxHeaders: len(output)})
	for previous := frame.Command(0); ; {
		f, err := reader.Next()
		if f == nil && err == nil {
			if err = reader.Fill(); err == nil {
				continue
			}
		}
		switch {
		case errors.Is(err, io.EOF) && reader.Buffered() == 0:
			return
		case err != nil:
			t.Fatalf("%v in %q", err, output)
		case previous == 0 && f.Command == frame.Connected:
			version, _ := frame.ParseVersion(string(f.Get("version")))
			reader.SetVersion(version)
		case previous == frame.Error:
			t.Fatalf("%s follows an ERROR in %q", f.Command, output)
		case f.Command != frame.Error && (previous == 0 || f.Command != frame.Message && f.Command != frame.Receipt):
			t.Fatalf("%s is out of place in %q", f.Command, output)
		}
		previous = f.Command
	}
}
