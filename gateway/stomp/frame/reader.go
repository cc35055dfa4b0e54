package frame

import "io"

// Reader parses frames from a stream. Reading and parsing are separate calls, so
// that a caller can handle all the frames of one read as a batch:
//
//	for r.Fill() == nil {
//		// call r.Next until it returns nil
//	}
//
// A Reader is not safe for concurrent use.
type Reader struct {
	source  io.Reader
	buffer  buffer
	parser  parser
	readErr error // came together with bytes, and waits until they are parsed
	refusal error
}

// NewReader returns a Reader that follows STOMP 1.0 until SetVersion is called.
func NewReader(r io.Reader, limits Limits) *Reader {
	reader := &Reader{source: r}
	reader.SetLimits(limits)
	return reader
}

// SetVersion sets the rules for the frames that Next has not yet returned.
func (r *Reader) SetVersion(v Version) { r.parser.version = v }

// SetLimits sets the limits for the frames that Next has not yet returned.
func (r *Reader) SetLimits(limits Limits) { r.parser.limits = limits.withDefaults() }

// Buffered returns the number of bytes that were read and not yet parsed.
func (r *Reader) Buffered() int { return len(r.buffer.unread()) }

// Grown says whether the Reader holds more memory than an idle one needs.
func (r *Reader) Grown() bool { return r.buffer.batchSize > smallestBuffer }

// Shrink gives that memory back at the next Fill, but for what an unfinished frame needs.
func (r *Reader) Shrink() { r.buffer.batchSize = smallestBuffer }

// Next returns the next buffered frame, or nil if no whole frame is there. It
// never reads. Its only error is a *SyntaxError, which it returns from then on,
// since a stream cannot be followed past a bad frame.
func (r *Reader) Next() (*Frame, error) {
	if r.refusal != nil {
		return nil, r.refusal
	}
	if r.parser.betweenFrames() {
		r.buffer.skipLineEnds()
	}
	data := r.buffer.unread()
	if len(data) == 0 {
		return nil, nil
	}
	size, err := r.parser.parse(data)
	if err != nil {
		r.refusal = &SyntaxError{Reason: err.Error(), Receipt: r.parser.findReceipt(data)}
		return nil, r.refusal
	}
	if size == 0 {
		return nil, nil
	}
	r.buffer.consume(size)
	return &r.parser.frame, nil
}

// Fill reads once from the source, and returns that read's error unchanged. It
// may be called again after a timeout. Limits are enforced by Next: a caller that
// fills without parsing must bound Buffered itself.
func (r *Reader) Fill() error {
	if err := r.readErr; err != nil {
		r.readErr = nil
		return err
	}
	if replaced := r.buffer.makeRoom(r.parser.expectedSize()); replaced {
		r.parser.forgetFrame()
	}
	n, err := r.source.Read(r.buffer.free())
	if n <= 0 {
		return err
	}
	r.buffer.filled(n)
	r.readErr = err
	return nil
}
