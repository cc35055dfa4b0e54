package codec

import (
	"encoding/binary"
	"fmt"
	"io"
)

// The protocol headers, with which each side begins.
const (
	AMQPHeader = "AMQP\x00\x01\x00\x00"
	SASLHeader = "AMQP\x03\x01\x00\x00"
)

const (
	// MinFrameSize is the size of frame that every peer must take (part 2, §2.4.1).
	MinFrameSize = 512

	frameHeaderSize = 8
	saslFrameType   = 1

	minBuffer = 2 << 10
	// A buffer shrinks after so many reads in a row that the smallest would have held.
	idleReads = 16
)

// ErrFraming marks input in which the next frame cannot be found.
var ErrFraming = fmt.Errorf("%w frame", ErrMalformed)

// Frame is valid until the next Fill.
type Frame struct {
	Channel uint16
	Kind    Descriptor
	// Fields is the performative's list.
	Fields Value
	// Payload follows the performative.
	Payload []byte
}

// Reader parses all the frames that one read has brought, in place.
type Reader struct {
	source       io.Reader
	maxFrameSize int
	buffer       []byte
	unread       []byte
	filled       bool
	smallReads   int
}

// NewReader returns a reader whose buffer grows with what arrives, to twice maxFrameSize at most.
func NewReader(source io.Reader, maxFrameSize int) *Reader {
	return &Reader{source: source, maxFrameSize: maxFrameSize, buffer: make([]byte, minBuffer)}
}

// Fill reads once.
func (r *Reader) Fill() error {
	switch {
	case r.filled && len(r.buffer) <= r.maxFrameSize:
		r.buffer = make([]byte, min(4*len(r.buffer), 2*r.maxFrameSize))
	case r.smallReads >= idleReads && len(r.buffer) > minBuffer:
		r.buffer = make([]byte, minBuffer)
	}
	kept := copy(r.buffer, r.unread)
	n, err := r.source.Read(r.buffer[kept:])
	r.unread, r.filled = r.buffer[:kept+n], kept+n == len(r.buffer)
	if r.smallReads++; kept+n >= minBuffer {
		r.smallReads = 0
	}
	if n > 0 {
		return nil
	}
	return err
}

// Header reads a protocol header. It stops early at a byte that cannot be part of one.
func (r *Reader) Header() (string, error) {
	const name = len("AMQP")
	for len(r.unread) < len(AMQPHeader) {
		if n := min(len(r.unread), name); string(r.unread[:n]) != AMQPHeader[:n] {
			return string(r.unread), nil
		}
		if err := r.Fill(); err != nil {
			return "", err
		}
	}
	header := string(r.unread[:len(AMQPHeader)])
	r.unread = r.unread[len(AMQPHeader):]
	return header, nil
}

// Next passes over heart-beats, and returns false when it needs a Fill.
func (r *Reader) Next(f *Frame) (bool, error) {
	for len(r.unread) >= frameHeaderSize {
		size, offset, frameType := int64(binary.BigEndian.Uint32(r.unread)), 4*int64(r.unread[4]), r.unread[5]
		switch {
		case size > int64(r.maxFrameSize):
			return false, fmt.Errorf("%w: it claims %d bytes, and the limit is %d", ErrFraming, size, r.maxFrameSize)
		case offset < frameHeaderSize || offset > size || frameType > saslFrameType:
			return false, fmt.Errorf("%w: it has type %d and %d bytes, and its body begins at %d", ErrFraming, frameType, size, offset)
		case size > int64(len(r.unread)):
			return false, nil
		}
		body := r.unread[offset:size]
		f.Channel, r.unread = binary.BigEndian.Uint16(r.unread[6:]), r.unread[size:]
		if len(body) > 0 {
			performative, payload, err := Cut(body)
			f.Kind, f.Fields = performative.Described()
			f.Payload = payload
			return err == nil, err
		}
	}
	return false, nil
}

// Await reads until it has a frame.
func (r *Reader) Await(f *Frame) error {
	for {
		if ok, err := r.Next(f); ok || err != nil {
			return err
		}
		if err := r.Fill(); err != nil {
			return err
		}
	}
}

// BeginFrameOn appends a frame's header, which SealFrame completes.
func BeginFrameOn(dst []byte, channel uint16) (out []byte, start int) {
	return append(dst, 0, 0, 0, 0, frameHeaderSize/4, 0, byte(channel>>8), byte(channel)), len(dst)
}

// SealFrame ends a frame, of which more bytes are still to follow.
func SealFrame(out []byte, start, more int) []byte {
	binary.BigEndian.PutUint32(out[start:], uint32(len(out)-start+more))
	return out
}

// AppendFrame appends a frame that has only a performative.
func AppendFrame(dst []byte, channel uint16, kind Descriptor, fields ...Value) []byte {
	out, start := BeginFrameOn(dst, channel)
	if kind >= SASLMechanisms {
		out[start+5] = saslFrameType
	}
	return SealFrame(AppendComposite(out, kind, fields...), start, 0)
}

// AppendHeartBeat appends an empty frame.
func AppendHeartBeat(dst []byte) []byte {
	out, start := BeginFrameOn(dst, 0)
	return SealFrame(out, start, 0)
}
