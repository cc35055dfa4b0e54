package pipe

import (
	"bytes"
	"slices"
	"strings"

	"jmsgate/cmd/jmsgate/internal/screen"
	"jmsgate/gateway/stomp/frame"
)

// Format turns a message into the bytes to print, in memory of their own.
type Format func(message *frame.Frame) []byte

// Raw is the body and nothing else.
func Raw(message *frame.Frame) []byte { return bytes.Clone(message.Body) }

// Plain is the body, with a newline after text that lacks one.
func Plain(message *frame.Frame) []byte {
	const newline = "\n"
	if !screen.IsText(message.Body) || bytes.HasSuffix(message.Body, []byte(newline)) {
		return Raw(message)
	}
	return slices.Concat(message.Body, []byte(newline))
}

// Escaped is Plain for a terminal, which a body must not control.
func Escaped(message *frame.Frame) []byte {
	return []byte(strings.TrimSuffix(screen.Lines(string(message.Body)), "\n") + "\n")
}

type jsonMessage struct {
	Destination string            `json:"destination"`
	Headers     map[string]string `json:"headers"`
	Body        *string           `json:"body,omitempty"`
	BodyBase64  []byte            `json:"body_base64,omitempty"`
}

// JSON is one line with the destination, the headers and the body.
func JSON(message *frame.Frame) []byte {
	m := jsonMessage{Destination: string(message.Get("destination")), Headers: map[string]string{}}
	for _, header := range slices.Backward(message.Headers) { // the first of a name wins
		m.Headers[string(header.Name)] = string(header.Value)
	}
	// These mean nothing outside the connection.
	delete(m.Headers, "ack")
	delete(m.Headers, "subscription")
	if screen.IsText(message.Body) {
		m.Body = new(string(message.Body))
	} else {
		m.BodyBase64 = message.Body
	}
	line, _ := screen.JSON(m) // strings and bytes always encode
	return line
}
