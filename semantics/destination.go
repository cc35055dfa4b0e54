package semantics

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxNameLength bounds, in bytes, the name of a destination, subscription or client.
const MaxNameLength = 512

// Kind tells queues from topics. Its numbers are stored.
type Kind uint8

// The kinds of destination.
const (
	Queue Kind = 1
	Topic Kind = 2
	// Private is a queue of the gateway's own, which no client can name.
	Private   Kind = 3
	TempQueue Kind = 4
	TempTopic Kind = 5
)

// IsTemporary reports whether a destination of this kind ends with a connection.
func (k Kind) IsTemporary() bool { return k == TempQueue || k == TempTopic }

// Prefix is what precedes a name of this kind in the text form of a destination.
func (k Kind) Prefix() string {
	switch k {
	case Queue:
		return "/queue/"
	case Topic:
		return "/topic/"
	case TempQueue:
		return "/remote-temp-queue/"
	case TempTopic:
		return "/remote-temp-topic/"
	default:
		return "/private/"
	}
}

// Destination names a queue or a topic. As a pattern, its name may have
// wildcards: * is one word, and a last > is the rest, if any.
type Destination struct {
	Kind Kind
	Name string
}

func (d Destination) String() string { return d.Kind.Prefix() + d.Name }

const (
	wordSeparator = "."
	anyWord       = "*"
	anyRest       = ">"
)

// ParseDestination reads /queue/NAME or /topic/NAME. The name may be a pattern.
func ParseDestination(text string) (Destination, error) {
	for _, kind := range [...]Kind{Queue, Topic} {
		if name, ok := strings.CutPrefix(text, kind.Prefix()); ok {
			return NewDestination(kind, name)
		}
	}
	return Destination{}, errorOf(ErrInvalid, "destination %.80q must begin with /queue/ or /topic/", text)
}

// NewDestination checks a name, which may be a pattern.
func NewDestination(kind Kind, name string) (Destination, error) {
	// The default dead-letter queue of the longest name must have a valid name too.
	if err := checkName("destination name", strings.TrimPrefix(name, deadLetterPrefix)); err != nil {
		return Destination{}, err
	}
	if strings.Contains(name, ",") {
		return Destination{}, errorOf(ErrInvalid, "destination name %.80q has a comma, which separates the parts of a composite destination", name)
	}
	if strings.Contains(wordSeparator+name, wordSeparator+anyRest+wordSeparator) {
		return Destination{}, errorOf(ErrInvalid, "destination name %.80q has the wildcard > before its last word", name)
	}
	return Destination{kind, name}, nil
}

func checkName(what, name string) error {
	switch {
	case name == "":
		return errorOf(ErrInvalid, "the %s is empty", what)
	case len(name) > MaxNameLength:
		return errorOf(ErrLimit, "the %s %.40q... has %d bytes; the limit is %d", what, name, len(name), MaxNameLength)
	case !utf8.ValidString(name):
		return errorOf(ErrInvalid, "the %s %.80q is not UTF-8", what, name)
	case strings.ContainsFunc(name, unicode.IsControl):
		return errorOf(ErrInvalid, "the %s %.80q has a control character", what, name)
	}
	return nil
}

// IsPattern reports whether the name has a wildcard.
func (d Destination) IsPattern() bool {
	for word := range strings.SplitSeq(d.Name, wordSeparator) {
		if word == anyWord || word == anyRest {
			return true
		}
	}
	return false
}

// Covers reports whether the pattern d matches other or, if other is a pattern
// too, every name that other matches.
func (d Destination) Covers(other Destination) bool {
	if d.Kind != other.Kind {
		return false
	}
	pattern, name := d.Name, other.Name
	if name == anyRest {
		name = anyWord + wordSeparator + anyRest // every name has a first word
	}
	for {
		want, patternRest, patternGoesOn := strings.Cut(pattern, wordSeparator)
		word, nameRest, nameGoesOn := strings.Cut(name, wordSeparator)
		switch {
		case want == anyRest:
			return true
		case word == anyRest, want != anyWord && want != word:
			return false
		case !nameGoesOn:
			return !patternGoesOn || patternRest == anyRest
		case !patternGoesOn:
			return false
		}
		pattern, name = patternRest, nameRest
	}
}

// Overlaps reports whether some name matches both patterns.
func (d Destination) Overlaps(other Destination) bool {
	a, b := strings.Split(d.Name, wordSeparator), strings.Split(other.Name, wordSeparator)
	for ; len(a) > 0 && len(b) > 0 && a[0] != anyRest && b[0] != anyRest; a, b = a[1:], b[1:] {
		if a[0] != b[0] && a[0] != anyWord && b[0] != anyWord {
			return false
		}
	}
	return d.Kind == other.Kind && (len(a)+len(b) == 0 || len(a) > 0 && a[0] == anyRest || len(b) > 0 && b[0] == anyRest)
}
