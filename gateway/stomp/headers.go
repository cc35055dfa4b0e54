package stomp

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"jmsgate/gateway/stomp/frame"
)

// header is a frame's header with its meaning. The zero header is absent.
type header struct {
	*frame.Header
	spelling
}

// headers are those of one frame, by role.
type headers [roleCount]header

// read sorts a frame's headers by role, and appends those that have none to others.
// Of two with the same name the first counts.
func (hs *headers) read(f *frame.Frame, spellings map[string]spelling, others []*frame.Header) ([]*frame.Header, error) {
	for i := range f.Headers {
		h := header{&f.Headers[i], spellings[string(f.Headers[i].Name)]}
		switch held := &hs[h.role]; {
		case h.role == property:
			others = append(others, h.Header)
		case h.role == unsupported && !h.is("false") && !h.is("0"):
			return others, fmt.Errorf("the header %s is not supported", h.Name)
		case !held.present() || h.precedence > held.precedence:
			*held = h
		}
	}
	return others, nil
}

func (h header) present() bool { return h.Header != nil }

// bytes is nil if the header is absent.
func (h header) bytes() []byte {
	if !h.present() {
		return nil
	}
	return h.Value
}

func (h header) text() string { return string(h.bytes()) }

// is compares a keyword, in any letter case.
func (h header) is(word string) bool { return h.present() && isWord(h.Value, word) }

func isWord(value []byte, word string) bool {
	return strings.EqualFold(string(bytes.TrimSpace(value)), word)
}

func (h header) bad(want string) error { return badHeader(string(h.Name), h.Value, want) }

// number returns absent if the header is.
func (h header) number(absent int64, want string) (int64, error) {
	if !h.present() {
		return absent, nil
	}
	n, err := strconv.ParseInt(string(bytes.TrimSpace(h.Value)), 10, 64)
	if err != nil {
		return 0, h.bad(want)
	}
	return n, nil
}

func (h header) flag() (bool, error) {
	if !h.present() {
		return false, nil
	}
	return parseFlag(string(h.Name), h.Value, false)
}

func parseFlag(name string, value []byte, absent bool) (bool, error) {
	switch {
	case value == nil:
		return absent, nil
	case isWord(value, "true"):
		return true, nil
	case isWord(value, "false"):
		return false, nil
	}
	return false, badHeader(name, value, "true or false")
}

func badHeader(name string, value []byte, want string) error {
	return fmt.Errorf("the header %s has the value %.80q; it must be %s", name, value, want)
}

// maxIDLength bounds the ids of subscriptions and transactions, which a connection keeps.
const maxIDLength = 1024

func checkID(what string, length int) error {
	if length > maxIDLength {
		return fmt.Errorf("the %s id has %d bytes; the limit is %d", what, length, maxIDLength)
	}
	return nil
}

func missingHeader(f *frame.Frame, name string) error {
	return fmt.Errorf("%s needs the header %s", f.Command, name)
}
