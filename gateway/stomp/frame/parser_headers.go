package frame

import (
	"bytes"
	"errors"
	"fmt"
	"math"
)

var errNULInHeaders = errors.New("NUL inside the headers; an empty line must end them, even with no body")

// parseHeaders takes the header lines that have come, and sets bodyAt once it has
// seen the empty line.
func (p *parser) parseHeaders(data []byte) error {
	from := p.searched
	err := p.splitLines(data)
	// One search of all the new lines is cheaper than one for each.
	if bytes.IndexByte(data[from:p.searched], 0) >= 0 {
		return errNULInHeaders
	}
	if err != nil || p.bodyAt == 0 {
		return err
	}
	p.padded = p.isVersion10(data)
	return p.parseContentLength(data)
}

func (p *parser) splitLines(data []byte) error {
	for {
		i := bytes.IndexByte(data[p.searched:], '\n')
		if i < 0 {
			p.searched = len(data)
			partial, _ := cutCR(data[p.lineAt:]) // a lone CR may start the empty line
			return p.checkHeaderBytes(p.lineAt+len(partial), partial)
		}
		line := data[p.lineAt : p.searched+i]
		p.searched += i + 1
		if p.crlf {
			line, _ = cutCR(line)
		}
		if len(line) == 0 {
			p.bodyAt = p.searched
			return nil
		}
		if err := p.addLine(line); err != nil {
			return err
		}
		p.lineAt = p.searched
	}
}

func (p *parser) addLine(line []byte) error {
	if err := p.checkHeaderBytes(p.searched, line); err != nil {
		return err
	}
	colon := bytes.IndexByte(line, ':')
	switch {
	case colon < 0:
		return fmt.Errorf("header line %s has no colon", quote(line))
	case colon == 0:
		return errors.New("a header line starts with a colon, so it has no name")
	case len(p.lines) >= p.limits.MaxHeaders:
		return fmt.Errorf("header %s is over the limit of %d headers", quote(line[:colon]), p.limits.MaxHeaders)
	}
	p.lines = append(p.lines, headerLine{p.lineAt, p.lineAt + colon, p.lineAt + len(line)})
	return nil
}

func (p *parser) checkHeaderBytes(end int, line []byte) error {
	if end-p.headersAt <= p.limits.MaxHeaderBytes {
		return nil
	}
	return headersTooLarge(line, p.limits.MaxHeaderBytes)
}

// isVersion10 asks a handshake frame itself, since no version is agreed yet, and
// a later version's passcode may end in a space.
func (p *parser) isVersion10(data []byte) bool {
	if !p.command.isHandshake() {
		return p.version == V10
	}
	name := "accept-version"
	if p.command == Connected {
		name = "version"
	}
	value := p.rawValue(data, name)
	return value == nil || string(trimPadding(value)) == V10.String()
}

// rawValue is Frame.Get for a frame that is not yet built.
func (p *parser) rawValue(data []byte, name string) []byte {
	for _, line := range p.lines {
		if line.colon-line.start == len(name) && string(data[line.start:line.colon]) == name {
			return data[line.colon+1 : line.end]
		}
	}
	return nil
}

func (p *parser) parseContentLength(data []byte) error {
	value := p.rawValue(data, "content-length")
	if value == nil {
		p.contentLength = noContentLength
		return nil
	}
	if p.padded {
		value = trimPadding(value)
	}
	length, valid := parseCount(value)
	if !valid {
		return fmt.Errorf("header content-length is %s, which is not a count of bytes", quote(value))
	}
	if length > p.limits.MaxBody {
		return fmt.Errorf("header content-length is %s, over the limit of %d bytes for a body", quote(value), p.limits.MaxBody)
	}
	p.contentLength = length
	return nil
}

// parseCount reads decimal digits, without a sign. It saturates rather than
// overflows.
func parseCount(digits []byte) (count int, valid bool) {
	for _, digit := range digits {
		switch {
		case digit < '0' || digit > '9':
			return 0, false
		case count >= math.MaxInt/10:
			count = math.MaxInt
		default:
			count = count*10 + int(digit-'0')
		}
	}
	return count, len(digits) > 0
}
