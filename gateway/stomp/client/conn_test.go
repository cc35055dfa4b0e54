package client_test

import (
	"context"
	"errors"
	"io"
	"testing"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

const v12 = "version:1.2\n"

func TestFramesWaitForFlush(t *testing.T) {
	conn, s := connect(t, client.Options{}, v12)
	conn.Subscribe("1", "/queue/a", client.Header{Name: "selector", Value: "a = ':'"})
	conn.Send("/queue/a", []byte("hi"))
	conn.WriteRaw([]byte("BEGIN\n\n\x00\n"))
	conn.Unsubscribe("1")
	s.play(func() {
		s.expect("SUBSCRIBE\nid:1\ndestination:/queue/a\nselector:a = '\\c'\n\n")
		s.expect("SEND\ncontent-length:2\ndestination:/queue/a\n\nhi")
		s.expect("BEGIN\n\n")
		s.expect("UNSUBSCRIBE\nid:1\n\n")
		s.expect("COMMIT\n\n")
	})
	before := conn.Pending()
	if err := conn.FlushRaw([]byte("COMMIT\n\n\x00\n")); err != nil || before == 0 || conn.Pending() != 0 {
		t.Errorf("got %v, with %d bytes pending before and %d after", err, before, conn.Pending())
	}
}

func TestAcknowledgementFollowsTheVersion(t *testing.T) {
	for _, c := range []struct{ version, message, want string }{
		{"", "message-id:ID:1\n", "message-id:ID:1\n"},
		{"version:1.1\n", "message-id:ID\\c1\nsubscription:s\n", "message-id:ID\\c1\nsubscription:s\n"},
		{v12, "message-id:m\nsubscription:s\nack:a\\c1\n", "id:a\\c1\n"},
		{v12, "message-id:m\n", "id:m\n"},
	} {
		conn, s := connect(t, client.Options{}, c.version)
		s.play(func() {
			s.say("MESSAGE\n" + c.message + "\n\x00")
			s.expect("ACK\n" + c.want + "\n")
			s.expect("NACK\n" + c.want + "requeue:false\n\n")
		})
		message, err := conn.Read()
		if err != nil {
			t.Fatal(err)
		}
		conn.Ack(message)
		conn.Nack(message, client.Header{Name: "requeue", Value: "false"})
		if err := conn.Flush(); err != nil {
			t.Error(err)
		}
	}
}

func TestErrorFrameIsAnError(t *testing.T) {
	conn, s := connect(t, client.Options{}, v12)
	s.play(func() {
		s.say("ERROR\nmessage:bad selector\nreceipt-id:7\n\nat 3\ntrace\x00")
		_ = s.socket.Close()
	})
	_, err := conn.Read()
	refusal, is := errors.AsType[*client.Error](err)
	want := client.Error{Message: "bad selector", Body: "at 3\ntrace", ReceiptID: "7"}
	if !is || *refusal != want || err.Error() != "the server said: bad selector: at 3" {
		t.Errorf("got %#v", err)
	}
	if _, err := conn.Read(); !errors.Is(err, io.EOF) {
		t.Errorf("after the close, got %v", err)
	}
}

func TestAwaitReceiptHandsOnOtherFrames(t *testing.T) {
	conn, s := connect(t, client.Options{}, v12)
	earlier, receipt := conn.NewReceipt(), conn.NewReceipt()
	s.play(func() {
		s.take()
		s.say("MESSAGE\n\n\x00RECEIPT\nreceipt-id:" + earlier.Value + "\n\n\x00RECEIPT\nreceipt-id:" + receipt.Value + "\n\n\x00")
	})
	conn.Send("/queue/a", nil, receipt)
	var others string
	err := conn.AwaitReceipt(t.Context(), receipt, func(f *frame.Frame) error {
		others += f.Command.String() + " "
		return nil
	})
	if err != nil || others != "MESSAGE RECEIPT " {
		t.Errorf("got %v after %q", err, others)
	}
}

func TestDisconnectWaitsForItsReceiptAndCloses(t *testing.T) {
	conn, s := connect(t, client.Options{}, v12)
	s.play(func() {
		s.expect("DISCONNECT\nreceipt:r1\n\n")
		s.say("MESSAGE\n\n\x00")
		s.say("RECEIPT\nreceipt-id:r1\n\n\x00")
		if _, err := s.input.ReadByte(); !errors.Is(err, io.EOF) {
			t.Errorf("after the receipt, got %v", err)
		}
	})
	if err := conn.Disconnect(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestReadingGoesOnAfterItsContextEnds(t *testing.T) {
	conn, s := connect(t, client.Options{}, v12)
	ctx, cancel := context.WithCancel(t.Context())
	s.play(func() {
		s.say("MESSAGE\n\nfirst half")
		cancel()
	})
	if _, err := conn.ReadContext(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	s.play(func() { s.say(", second half\x00") })
	if f, err := conn.Read(); err != nil || string(f.Body) != "first half, second half" {
		t.Errorf("got %v, %v", f, err)
	}
}
