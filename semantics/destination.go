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

// IsWildcard reports whether one word of a name is * or >.
func IsWildcard(word string) bool { return word == anyWord || word == anyRest }

// IsPattern reports whether the name has a wildcard.
func (d Destination) IsPattern() bool { return d.hasWord(IsWildcard) }

// HasFalseWildcard reports whether a word looks like a wildcard, as in orders*, and would be taken for plain letters.
func (d Destination) HasFalseWildcard() bool {
	return d.hasWord(func(word string) bool {
		return word == anyWords || !IsWildcard(word) && strings.ContainsAny(word, anyWord+anyRest)
	})
}

func (d Destination) hasWord(is func(string) bool) bool {
	for word := range strings.SplitSeq(d.Name, wordSeparator) {
		if is(word) {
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
	_, overlaps := d.overlap(other)
	return overlaps
}

// overlap is the pattern of the names that match both, if there are any.
func (d Destination) overlap(other Destination) (both Destination, ok bool) {
	a, b := strings.Split(d.Name, wordSeparator), strings.Split(other.Name, wordSeparator)
	var words []string
	for ; len(a) > 0 && len(b) > 0 && a[0] != anyRest && b[0] != anyRest; a, b = a[1:], b[1:] {
		switch {
		case a[0] == anyWord:
			words = append(words, b[0])
		case b[0] == anyWord || b[0] == a[0]:
			words = append(words, a[0])
		default:
			return both, false
		}
	}
	switch {
	case len(a) > 0 && a[0] == anyRest:
		words = append(words, b...)
	case len(b) > 0 && b[0] == anyRest:
		words = append(words, a...)
	case len(a)+len(b) > 0:
		return both, false
	}
	return Destination{d.Kind, strings.Join(words, wordSeparator)}, d.Kind == other.Kind
}
