package client

import "jmsgate/gateway/stomp/frame"

// largestKeptBuffer stops one huge message from holding its memory for good.
const largestKeptBuffer = 1 << 20

// Write queues any frame. A body that is not nil gets a content-length header.
func (c *Conn) Write(command frame.Command, body []byte, headers ...Header) {
	c.queue(command, nil, headers, body)
}

// WriteRaw queues frames that are already encoded for Version.
func (c *Conn) WriteRaw(frames []byte) {
	c.pendingMu.Lock()
	defer c.pendingMu.Unlock()
	c.pending = append(c.pending, frames...)
}

// Send queues a message. A body that is not nil gets a content-length header.
func (c *Conn) Send(destination string, body []byte, headers ...Header) {
	c.queue(frame.Send, []Header{{"destination", destination}}, headers, body)
}

// Subscribe queues a SUBSCRIBE. The ack mode and the selector are headers.
func (c *Conn) Subscribe(id, destination string, headers ...Header) {
	c.queue(frame.Subscribe, []Header{{"id", id}, {"destination", destination}}, headers, nil)
}

// Unsubscribe queues an UNSUBSCRIBE.
func (c *Conn) Unsubscribe(id string, headers ...Header) {
	c.queue(frame.Unsubscribe, []Header{{"id", id}}, headers, nil)
}

// Ack queues the acknowledgement of a MESSAGE frame.
func (c *Conn) Ack(message *frame.Frame, headers ...Header) {
	c.settle(frame.Ack, message, headers)
}

// Nack queues the refusal of a MESSAGE frame.
func (c *Conn) Nack(message *frame.Frame, headers ...Header) {
	c.settle(frame.Nack, message, headers)
}

func (c *Conn) queue(command frame.Command, required, extra []Header, body []byte) {
	c.pendingMu.Lock()
	defer c.pendingMu.Unlock()
	out := frame.AppendCommand(c.pending, command)
	if body != nil { // first, so that a caller's own cannot break the frame
		out = frame.AppendIntHeader(out, "content-length", int64(len(body)))
	}
	out = c.appendHeaders(c.appendHeaders(out, required), extra)
	c.pending = frame.AppendBody(out, body)
}

func (c *Conn) settle(command frame.Command, message *frame.Frame, extra []Header) {
	c.pendingMu.Lock()
	defer c.pendingMu.Unlock()
	c.pending = c.appendSettlement(c.pending, command, message, extra)
}

// AppendAck encodes the acknowledgement of a MESSAGE frame, for a later WriteRaw.
func (c *Conn) AppendAck(dst []byte, message *frame.Frame) []byte {
	return c.appendSettlement(dst, frame.Ack, message, nil)
}

func (c *Conn) appendSettlement(dst []byte, command frame.Command, message *frame.Frame, extra []Header) []byte {
	out := frame.AppendCommand(dst, command)
	if c.version >= frame.V12 {
		out = frame.AppendHeader(out, c.version, "id", ackID(message))
	} else {
		out = frame.AppendHeader(out, c.version, "message-id", message.Get("message-id"))
		if subscription := message.Get("subscription"); subscription != nil {
			out = frame.AppendHeader(out, c.version, "subscription", subscription)
		}
	}
	return frame.AppendBody(c.appendHeaders(out, extra), nil)
}

func ackID(message *frame.Frame) []byte {
	if id := message.Get("ack"); id != nil {
		return id
	}
	return message.Get("message-id")
}

func (c *Conn) appendHeaders(out []byte, headers []Header) []byte {
	for _, header := range headers {
		out = frame.AppendHeader(out, c.version, header.Name, header.Value)
	}
	return out
}

// Pending returns the number of bytes that wait for Flush. Nothing bounds it but
// the caller.
func (c *Conn) Pending() int {
	c.pendingMu.Lock()
	defer c.pendingMu.Unlock()
	return len(c.pending)
}

// Flush writes the queued frames with one call. Once a write has failed, part of
// a frame may be on the wire, so every later Flush fails too.
func (c *Conn) Flush() error { return c.FlushRaw(nil) }

// FlushRaw is Flush followed by a write of frames that are already encoded for
// Version. Unlike WriteRaw, it does not copy them.
func (c *Conn) FlushRaw(frames []byte) error {
	c.flushMu.Lock()
	defer c.flushMu.Unlock()
	c.pendingMu.Lock()
	queued := c.pending
	c.pending = c.spare[:0]
	c.pendingMu.Unlock()

	c.writeLocked(queued)
	c.writeLocked(frames)
	if c.spare = queued; cap(queued) > largestKeptBuffer {
		c.spare = nil
	}
	return c.writeErr
}

func (c *Conn) writeLocked(data []byte) {
	if len(data) > 0 && c.writeErr == nil {
		_, c.writeErr = c.socket.Write(data)
		c.pulse.wrote.Store(true)
	}
}
