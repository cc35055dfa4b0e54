// Package frame reads and writes STOMP 1.0, 1.1 and 1.2 frames, for servers and
// clients alike. Neither direction allocates for each frame: a Reader hands out
// slices of its own buffer, and the Append functions write into the caller's.
package frame

// Header is one header of a frame, already unescaped.
type Header struct{ Name, Value []byte }

// Frame is one parsed frame. The Frame and its Headers slice are reused by the
// reader's next call of Next. The bytes that names, values and Body point to
// stay as they are until its next Fill.
type Frame struct {
	Command Command
	Headers []Header // in wire order, repeats included
	Body    []byte
}

// Get returns the value of the first header of that name. It is nil if there is
// no such header, and empty but not nil if the header has no value.
func (f *Frame) Get(name string) []byte {
	for i := range f.Headers {
		header := &f.Headers[i]
		if string(header.Name) != name {
			continue
		}
		if header.Value == nil {
			return []byte{}
		}
		return header.Value
	}
	return nil
}

// Clone returns a copy that shares no memory with the reader.
func (f *Frame) Clone() *Frame {
	clone := &Frame{Command: f.Command, Body: append([]byte{}, f.Body...)}
	for _, header := range f.Headers {
		clone.Headers = append(clone.Headers, Header{
			Name:  append([]byte{}, header.Name...),
			Value: append([]byte{}, header.Value...),
		})
	}
	return clone
}
