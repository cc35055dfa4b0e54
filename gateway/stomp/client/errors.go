package client

import (
	"errors"
	"strings"

	"jmsgate/gateway/stomp/frame"
)

// ErrSilent means that the server promised heart-beats, and they stopped.
var ErrSilent = errors.New("the server's heart-beats stopped")

// Error is an ERROR frame from the server.
type Error struct {
	Message   string // the message header
	Body      string
	ReceiptID string // the receipt of the frame that caused it, if the server says
}

func newError(f *frame.Frame) *Error {
	return &Error{Message: string(f.Get("message")), Body: string(f.Body), ReceiptID: string(f.Get("receipt-id"))}
}

// Error gives the message and the body's first line; ActiveMQ puts a stack trace
// after that.
func (e *Error) Error() string {
	detail, _, _ := strings.Cut(strings.TrimSpace(e.Body), "\n")
	switch {
	case e.Message == "" && detail == "":
		return "the server sent an ERROR without a message"
	case strings.Contains(detail, e.Message):
		return "the server said: " + detail
	case strings.Contains(e.Message, detail):
		return "the server said: " + e.Message
	}
	return "the server said: " + e.Message + ": " + detail
}

// withoutSecret guards against a server that quotes the CONNECT it refuses.
func withoutSecret(err error, secret string) error {
	if secret == "" {
		return err
	}
	hide := strings.NewReplacer(secret, "xxxxx").Replace
	if refusal, is := errors.AsType[*Error](err); is {
		refusal.Message, refusal.Body = hide(refusal.Message), hide(refusal.Body)
	}
	if syntax, is := errors.AsType[*frame.SyntaxError](err); is {
		syntax.Reason = hide(syntax.Reason)
	}
	return err
}
