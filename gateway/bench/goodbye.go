package bench

import (
	"fmt"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

const goodbyeReceipt = "goodbye"

// sayGoodbye sends DISCONNECT, and leaves the receipt to the connection's reader.
func sayGoodbye(conn *client.Conn) {
	conn.Write(frame.Disconnect, nil, client.Header{Name: "receipt", Value: goodbyeReceipt})
	_ = conn.Flush() // the reader fails too, and with the server's reason
}

func isGoodbye(f *frame.Frame) bool {
	return f.Command == frame.Receipt && string(f.Get("receipt-id")) == goodbyeReceipt
}

func unexpectedUnlessGoodbye(f *frame.Frame) error {
	if isGoodbye(f) {
		return nil
	}
	return unexpected(f)
}

func unexpected(f *frame.Frame) error {
	return fmt.Errorf("the server sent a %s frame that nothing asked for", f.Command)
}
