// Package selector implements JMS message selectors (JMS 2.0 §3.8).
//
// Parse compiles a selector once, Matches tests a message against it, Explain
// says why, and an Index tests a message against thousands of selectors at a time.
// Typed values follow JMS strictly; Untyped values convert to what the selector needs.
package selector

import (
	"fmt"
	"strings"
)

const (
	// MaxLength is the length of the longest selector, in bytes.
	MaxLength = 64 << 10
	// MaxNesting is how deep parentheses, NOT and signs may nest. A flat chain
	// of AND, OR or arithmetic does not nest, however long it is.
	MaxNesting = 100
)

// Artemis's prefixes. The first asks for the conversions that Untyped values always get.
const (
	convertPrefix = "convert_string_expressions:"
	hyphenPrefix  = "hyphenated_props:"
)

// Fields is a message as a selector sees it.
type Fields interface {
	// Field returns the property or header (JMSPriority, JMSType and so on) of
	// that name, or Null if there is none.
	Field(name string) Value
}

// Selector is a parsed selector. It never changes, so it is safe for concurrent
// use. A nil Selector matches every message.
type Selector struct {
	text string
	root *node
}

// Parse compiles a selector. Blank text means no selector, and gives nil, nil.
// Any error is a *SyntaxError.
func Parse(text string) (*Selector, error) {
	if len(text) > MaxLength {
		reason := fmt.Sprintf("the selector is %d bytes long, and the limit is %d", len(text), MaxLength)
		return nil, newSyntaxError(text, MaxLength, reason)
	}
	body, hyphens := strings.CutPrefix(strings.TrimPrefix(strings.TrimLeft(text, whitespace), convertPrefix), hyphenPrefix)
	p := newParser(text, len(text)-len(strings.TrimPrefix(body, convertPrefix)), hyphens)
	if p.token.kind == tokenEnd {
		return nil, nil
	}
	root, err := p.selector()
	if err != nil {
		return nil, err
	}
	return &Selector{text: text, root: root}, nil
}

// Matches reports whether the selector is true of m; false and unknown both
// give false. It does not allocate.
func (s *Selector) Matches(m Fields) bool {
	return s == nil || s.root.test(m) == isTrue
}

// String returns the text that was given to Parse, or "" for nil.
func (s *Selector) String() string {
	if s == nil {
		return ""
	}
	return s.text
}
