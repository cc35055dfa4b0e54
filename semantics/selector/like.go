package selector

import (
	"bytes"
	"unicode/utf8"
)

const noEscape rune = -1

// likePattern is a LIKE pattern, cut into segments at each %.
//
// A segment has a fixed number of characters. So the first and last can match
// in one place only, and for the others the leftmost place is always as good
// as any. Nothing backtracks: the worst case is text length × segment length.
// The exact, prefix, suffix and contains patterns each come down to one call
// into package bytes.
type likePattern struct {
	segments []segment
	text     string // as it was written, for explanations
	escape   rune
}

// segment is literal pieces, with the _ wildcards that stand before each.
type segment []piece

type piece struct {
	skip    int // characters
	literal []byte
}

// compileLike fails if the pattern ends with its escape character.
func compileLike(pattern string, escape rune) (compiled *likePattern, ok bool) {
	segments := []segment{nil}
	escaped := false
	for _, r := range pattern {
		last := &segments[len(segments)-1]
		switch {
		case escaped:
			escaped = false
			last.addLiteral(r)
		case r == escape:
			escaped = true
		case r == '%':
			segments = append(segments, nil)
		case r == '_':
			last.addWildcard()
		default:
			last.addLiteral(r)
		}
	}
	return &likePattern{segments: segments, text: pattern, escape: escape}, !escaped
}

func (s *segment) addLiteral(r rune) {
	if len(*s) == 0 {
		*s = append(*s, piece{})
	}
	last := &(*s)[len(*s)-1]
	last.literal = utf8.AppendRune(last.literal, r)
}

func (s *segment) addWildcard() {
	if len(*s) == 0 || len((*s)[len(*s)-1].literal) > 0 {
		*s = append(*s, piece{})
	}
	(*s)[len(*s)-1].skip++
}

func (p *likePattern) matches(text []byte) bool {
	last := len(p.segments) - 1
	text, ok := p.segments[0].cutPrefix(text)
	if !ok || last == 0 {
		return ok && len(text) == 0
	}
	text, ok = p.segments[last].cutSuffix(text)
	for i := 1; ok && i < last; i++ {
		text, ok = p.segments[i].cutThrough(text)
	}
	return ok
}

// cutPrefix returns what follows the segment, if text starts with it.
func (s segment) cutPrefix(text []byte) (rest []byte, ok bool) {
	for _, p := range s {
		if text, ok = skipFirst(text, p.skip); !ok {
			return nil, false
		}
		if text, ok = bytes.CutPrefix(text, p.literal); !ok {
			return nil, false
		}
	}
	return text, true
}

// cutSuffix returns what precedes the segment, if text ends with it.
func (s segment) cutSuffix(text []byte) (rest []byte, ok bool) {
	for i := len(s) - 1; i >= 0; i-- {
		if text, ok = bytes.CutSuffix(text, s[i].literal); !ok {
			return nil, false
		}
		if text, ok = skipLast(text, s[i].skip); !ok {
			return nil, false
		}
	}
	return text, true
}

// cutThrough returns what follows the leftmost occurrence of the segment.
func (s segment) cutThrough(text []byte) (rest []byte, ok bool) {
	if len(s) == 0 {
		return text, true
	}
	// "%__x" is the same as "__%x", which leaves a literal to search for.
	first := s[0]
	text, ok = skipFirst(text, first.skip)
	for ok {
		at := bytes.Index(text, first.literal)
		if at < 0 {
			break
		}
		if rest, found := s[1:].cutPrefix(text[at+len(first.literal):]); found {
			return rest, true
		}
		text, ok = skipFirst(text[at:], 1)
	}
	return nil, false
}

// skipFirst and skipLast drop characters: code points, or bytes that are not UTF-8.
func skipFirst(text []byte, count int) (rest []byte, ok bool) {
	for ; count > 0 && len(text) > 0; count-- {
		_, size := utf8.DecodeRune(text)
		text = text[size:]
	}
	return text, count == 0
}

func skipLast(text []byte, count int) (rest []byte, ok bool) {
	for ; count > 0 && len(text) > 0; count-- {
		_, size := utf8.DecodeLastRune(text)
		text = text[:len(text)-size]
	}
	return text, count == 0
}
