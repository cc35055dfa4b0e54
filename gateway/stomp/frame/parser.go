package frame

import (
	"bytes"
	"fmt"
)

// parser reads one frame from a prefix of it that grows between calls. It keeps
// its place in offsets from the frame's start, so the bytes may move, and none
// is searched twice. It changes no byte until the frame is whole.
type parser struct {
	version Version
	limits  Limits
	progress
	lines []headerLine
	frame Frame
}

// progress is what is known of the frame in hand.
type progress struct {
	command       Command
	crlf          bool // a CR before a line's LF belongs to the line end
	padded        bool // values are trimmed
	headersAt     int
	lineAt        int // the first header line that is not yet complete
	bodyAt        int // zero until the headers are complete
	contentLength int // or noContentLength
	searched      int // the delimiter that is sought is not before here
}

const noContentLength = -1

type headerLine struct{ start, colon, end int }

func (p *parser) betweenFrames() bool { return p.command == 0 }

// expectedSize is the size of the frame in hand with its NUL and LF, if it says.
func (p *parser) expectedSize() int {
	if p.bodyAt == 0 || p.contentLength == noContentLength {
		return 0
	}
	return p.bodyAt + p.contentLength + len("\x00\n")
}

// forgetFrame lets go of the block that earlier frames pointed into.
func (p *parser) forgetFrame() {
	clear(p.frame.Headers[:cap(p.frame.Headers)])
	p.frame.Body = nil
}

// parse returns the size of the frame that starts data, and sets p.frame to it.
// It returns zero if the frame is not whole yet.
func (p *parser) parse(data []byte) (size int, err error) {
	if p.command == 0 {
		if err := p.parseCommandLine(data); err != nil || p.command == 0 {
			return 0, err
		}
	}
	if p.bodyAt == 0 {
		if err := p.parseHeaders(data); err != nil || p.bodyAt == 0 {
			return 0, err
		}
	}
	bodyEnd, err := p.findBodyEnd(data)
	if err != nil || bodyEnd < 0 {
		return 0, err
	}
	p.buildFrame(data, bodyEnd)
	p.progress, p.lines = progress{}, p.lines[:0]
	return bodyEnd + 1, nil
}

func (p *parser) parseCommandLine(data []byte) error {
	window := data[:min(len(data), longestCommandLine)]
	end := bytes.IndexByte(window, '\n')
	if end < 0 {
		if canBecomeCommand(window) {
			return nil
		}
		return unknownCommand(data)
	}
	name, endsInCR := cutCR(window[:end])
	if p.command = parseCommand(name); p.command == 0 {
		return unknownCommand(data)
	}
	// Before 1.2 a CR is data, but not from a client that ends every line so.
	p.crlf = endsInCR || p.version >= V12 || p.command.isHandshake()
	p.headersAt, p.lineAt, p.searched = end+1, end+1, end+1
	return nil
}

// findBodyEnd returns the offset of the frame's NUL, or -1 if it has not come.
func (p *parser) findBodyEnd(data []byte) (int, error) {
	if p.contentLength == noContentLength {
		return p.findFirstNUL(data)
	}
	if len(data)-p.bodyAt <= p.contentLength {
		return -1, nil
	}
	end := p.bodyAt + p.contentLength
	if data[end] != 0 {
		return -1, fmt.Errorf("no NUL after the %d bytes of body that content-length announced; it counts bytes, not characters", p.contentLength)
	}
	return end, nil
}

func (p *parser) findFirstNUL(data []byte) (int, error) {
	end := -1
	if i := bytes.IndexByte(data[p.searched:], 0); i >= 0 {
		end = p.searched + i
		p.searched = end
	} else {
		p.searched = len(data)
	}
	if p.searched-p.bodyAt > p.limits.MaxBody {
		return -1, fmt.Errorf("the body is over the limit of %d bytes", p.limits.MaxBody)
	}
	return end, nil
}

// buildFrame caps every slice, so that an append by the caller cannot reach the
// bytes behind it.
func (p *parser) buildFrame(data []byte, bodyEnd int) {
	headers := p.frame.Headers[:0]
	for _, line := range p.lines {
		headers = append(headers, Header{
			Name:  data[line.start:line.colon:line.colon],
			Value: data[line.colon+1 : line.end : line.end],
		})
	}
	switch {
	case p.padded:
		for i := range headers {
			headers[i].Value = trimPadding(headers[i].Value)
		}
	case p.hasEscapes() && bytes.IndexByte(data[:p.bodyAt], '\\') >= 0:
		for i, header := range headers {
			headers[i] = Header{unescape(header.Name, p.version), unescape(header.Value, p.version)}
		}
	}
	p.frame = Frame{Command: p.command, Headers: headers, Body: data[p.bodyAt:bodyEnd:bodyEnd]}
}

func (p *parser) hasEscapes() bool { return p.version >= V11 && !p.command.isHandshake() }
