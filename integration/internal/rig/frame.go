package rig

import (
	"fmt"
	"strings"

	"jmsgate/gateway/stomp/frame"
)

// Frame is one that the gateway sent.
type Frame struct {
	Command string
	// Headers has the first of each name.
	Headers map[string]string
	Body    string

	client *Client
}

func (c *Client) adopt(f *frame.Frame) *Frame {
	headers := make(map[string]string, len(f.Headers))
	for i := len(f.Headers) - 1; i >= 0; i-- {
		headers[string(f.Headers[i].Name)] = string(f.Headers[i].Value)
	}
	return &Frame{Command: f.Command.String(), Headers: headers, Body: string(f.Body), client: c}
}

func (f *Frame) String() string {
	return fmt.Sprintf("%s %.300q %.60q", f.Command, f.Headers, f.Body)
}

// Label is how cases name a delivery: its body and, from the second on, # and its count.
func (f *Frame) Label() string {
	count, redelivered := f.Headers["JMSXDeliveryCount"], f.Headers["redelivered"]
	switch {
	case count == "1" && redelivered == "false":
		return f.Body
	case count != "1" && redelivered == "true":
		return f.Body + "#" + count
	}
	return f.Body + "#" + count + " with redelivered:" + redelivered
}

// Has checks headers that are written as name:value.
func (f *Frame) Has(headers ...string) *Frame {
	f.client.t.Helper()
	for _, header := range headers {
		name, want, _ := strings.Cut(header, ":")
		if got, present := f.Headers[name]; !present || got != want {
			f.client.t.Errorf("want the header %.200q in %v", header, f)
		}
	}
	return f
}

// Lacks checks that headers are absent.
func (f *Frame) Lacks(names ...string) *Frame {
	f.client.t.Helper()
	for _, name := range names {
		if _, present := f.Headers[name]; present {
			f.client.t.Errorf("want no header %q in %v", name, f)
		}
	}
	return f
}

// AckHeaders name a message in an ACK or NACK, as the client's version does it.
func (f *Frame) AckHeaders() []string {
	switch f.client.version {
	case frame.V10:
		return []string{"message-id:" + f.Headers["message-id"]}
	case frame.V11:
		return []string{"message-id:" + f.Headers["message-id"], "subscription:" + f.Headers["subscription"]}
	}
	return []string{"id:" + f.Headers["ack"]}
}

// Ack waits for its receipt.
func (f *Frame) Ack(headers ...string) {
	f.client.t.Helper()
	f.client.Do("ACK", append(f.AckHeaders(), headers...)...)
}

// Nack waits for its receipt.
func (f *Frame) Nack(headers ...string) {
	f.client.t.Helper()
	f.client.Do("NACK", append(f.AckHeaders(), headers...)...)
}
