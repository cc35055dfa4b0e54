package frame

import (
	"bytes"
	"fmt"
	"strconv"
)

// SyntaxError describes a frame that is malformed or over a limit.
type SyntaxError struct {
	Reason  string // which header or limit, and why; fit for an ERROR frame
	Receipt string // the frame's receipt header, if it had arrived
}

func (e *SyntaxError) Error() string { return e.Reason }

const longestQuote = 40

// quote shows the start of a piece of input, in ASCII.
func quote(input []byte) string {
	if len(input) > longestQuote {
		return strconv.QuoteToASCII(string(input[:longestQuote])) + "..."
	}
	return strconv.QuoteToASCII(string(input))
}

// headersTooLarge shows the name alone: the value could be a passcode.
func headersTooLarge(line []byte, limit int) error {
	name, _, _ := bytes.Cut(line, []byte(":"))
	return fmt.Errorf("header %s takes the headers over the limit of %d bytes", quote(name), limit)
}

func unknownCommand(data []byte) error {
	line, _, _ := bytes.Cut(data, []byte("\n"))
	if protocol := guessProtocol(line); protocol != "" {
		return fmt.Errorf("unknown command %s: this looks like %s, not STOMP", quote(line), protocol)
	}
	return fmt.Errorf("unknown command %s", quote(line))
}

// guessProtocol recognises the greetings of clients that dialled the wrong port.
func guessProtocol(line []byte) string {
	switch {
	case bytes.HasPrefix(line, []byte("\x16\x03")), bytes.HasPrefix(line, []byte("\x15\x03")):
		return "TLS"
	case bytes.HasPrefix(line, []byte("AMQP")):
		return "AMQP"
	case bytes.Contains(line, []byte("\x01ActiveMQ")):
		return "OpenWire"
	case bytes.Contains(line, []byte("HTTP/")):
		return "HTTP"
	}
	return ""
}

// findReceipt searches all the header lines that have come, also those after the
// fault, so that the client can tell which of its frames was refused.
func (p *parser) findReceipt(data []byte) string {
	if p.command == 0 {
		p.crlf = true
	}
	head, _, _ := bytes.Cut(data, []byte{0})
	for line := range bytes.Lines(head) {
		line, whole := bytes.CutSuffix(line, []byte("\n"))
		if p.crlf {
			line, _ = cutCR(line)
		}
		if !whole || len(line) == 0 {
			break
		}
		if value, found := bytes.CutPrefix(line, []byte("receipt:")); found {
			return p.decodeReceipt(value)
		}
	}
	return ""
}

func (p *parser) decodeReceipt(value []byte) string {
	switch {
	case len(value) > p.limits.MaxHeaderBytes:
		return ""
	case p.hasEscapes():
		return string(unescape(value, p.version))
	}
	return string(trimPadding(value))
}
