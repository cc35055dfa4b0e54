package dialect

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Pair is a header as it was written.
type Pair struct{ Name, Value []byte }

// Header is a pair with its meaning. The zero header is absent.
type Header struct {
	*Pair
	*Spelling
}

// Headers are those of one frame, by role.
type Headers [roleCount]Header

// Add files a pair under its role, and reports whether it is a property. Of two with
// the same name the first counts.
func (hs *Headers) Add(pair *Pair, spellings Spellings) (property bool, err error) {
	h := Header{pair, spellings.Of(pair.Name)}
	if h.Spelling == nil {
		return true, nil
	}
	if h.Role == Unsupported && !slices.ContainsFunc(h.harmless, h.Is) {
		return false, fmt.Errorf("the header %s:%.80s is not supported: %s", h.Name, h.Value, h.instead)
	}
	if held := &hs[h.Role]; !held.Present() || h.precedence > held.precedence {
		*held = h
	}
	return h.PassedOn, nil
}

// Present reports whether the frame has the header.
func (h Header) Present() bool { return h.Pair != nil }

// Bytes is nil if the header is absent.
func (h Header) Bytes() []byte {
	if !h.Present() {
		return nil
	}
	return h.Value
}

// Text is empty if the header is absent.
func (h Header) Text() string { return string(h.Bytes()) }

// Is compares a keyword, in any letter case.
func (h Header) Is(word string) bool {
	return h.Present() && strings.EqualFold(string(bytes.TrimSpace(h.Value)), word)
}

// Bad is the error for a value that is not what it must be.
func (h Header) Bad(want string) error {
	return fmt.Errorf("the header %s has the value %.80q; it must be %s", h.Name, h.Value, want)
}

// Number returns absent if the header is.
func (h Header) Number(absent int64, want string) (int64, error) {
	if !h.Present() {
		return absent, nil
	}
	n, err := strconv.ParseInt(string(bytes.TrimSpace(h.Value)), 10, 64)
	if err != nil {
		return 0, h.Bad(want)
	}
	return n, nil
}

// Flag returns absent if the header is.
func (h Header) Flag(absent bool) (bool, error) {
	switch {
	case !h.Present():
		return absent, nil
	case h.Is("true"), h.Is("false"):
		return h.Is("true"), nil
	}
	return false, h.Bad("true or false")
}

// ReadPrefetch returns the bounds on a consumer's unacknowledged messages; bytes may be 0, for none.
func (d *Dialect) ReadPrefetch(h Header) (messages int, bytes int64, err error) {
	const want = "a whole number, and not negative"
	if !h.Present() {
		return d.Prefetch, 0, nil
	}
	inBytes := h.unit == bytesOrNegativeForAll || h.unit == messagesOrBytes && d.PrefetchSizeIsBytes
	switch n, err := h.Number(0, want); {
	case err != nil || n < 0 && !inBytes:
		return 0, 0, h.Bad(want)
	case n < 0, n == 0 && h.unit == messagesOrZeroForAll:
		return Unlimited, 0, nil
	case inBytes && n > 0:
		return Unlimited, n, nil
	default:
		return int(min(max(n, 1), Unlimited)), 0, nil
	}
}
