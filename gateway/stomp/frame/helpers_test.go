package frame

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"testing"
)

// plain is a frame that outlives its reader and compares by value.
type plain struct {
	command Command
	headers [][2]string
	body    string
}

func (p plain) String() string { return fmt.Sprint(p.command, p.headers, p.body) }

func headers(namesAndValues ...string) (pairs [][2]string) {
	for i := 0; i < len(namesAndValues); i += 2 {
		pairs = append(pairs, [2]string{namesAndValues[i], namesAndValues[i+1]})
	}
	return pairs
}

func toPlain(f *Frame) plain {
	p := plain{command: f.Command, body: string(f.Body)}
	for _, header := range f.Headers {
		p.headers = append(p.headers, [2]string{string(header.Name), string(header.Value)})
	}
	return p
}

func (p plain) encode(dst []byte, v Version) []byte {
	dst = AppendCommand(dst, p.command)
	for _, header := range p.headers {
		dst = AppendHeader(dst, v, header[0], []byte(header[1]))
	}
	return AppendBody(dst, []byte(p.body))
}

// chunked gives out its data in reads of the given sizes, over and over.
type chunked struct {
	data  []byte
	sizes []int
	reads int
}

func (c *chunked) Read(p []byte) (int, error) {
	if len(c.data) == 0 {
		return 0, io.EOF
	}
	n := copy(p[:min(len(p), c.sizes[c.reads%len(c.sizes)])], c.data)
	c.data = c.data[n:]
	c.reads++
	return n, nil
}

func inChunks(data string, sizes ...int) *chunked { return &chunked{data: []byte(data), sizes: sizes} }

func whole(data string) io.Reader { return bytes.NewReader([]byte(data)) }

func newReaderFor(v Version, source io.Reader, limits Limits) *Reader {
	r := NewReader(source, limits)
	r.SetVersion(v)
	return r
}

// readAll returns the frames before the end of the stream or a refusal.
func readAll(r *Reader) (frames []plain, refusal *SyntaxError) {
	for r.Fill() == nil {
		f, err := r.Next()
		for ; f != nil; f, err = r.Next() {
			frames = append(frames, toPlain(f))
		}
		if errors.As(err, &refusal) {
			break
		}
	}
	return frames, refusal
}

func readOne(t testing.TB, r *Reader) *Frame {
	t.Helper()
	for {
		f, err := r.Next()
		if f != nil {
			return f
		}
		if err == nil {
			err = r.Fill()
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// endless repeats its data, and fills every read.
type endless struct {
	data []byte
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := copy(rest, e.data[e.at:])
		rest, e.at = rest[n:], (e.at+n)%len(e.data)
	}
	return len(p), nil
}
