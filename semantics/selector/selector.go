// Package selector implements JMS message selectors (JMS 2.0 §3.8).
package selector

import "errors"

// Fields is a message as a selector sees it.
type Fields interface{ Field(name string) Value }

// Selector is a parsed selector.
type Selector struct{ text string }

// SyntaxError says where and why a selector is invalid.
type SyntaxError struct {
	Position int
	Reason   string
}

func (e *SyntaxError) Error() string { return e.Reason }

// Parse compiles a selector.
func Parse(text string) (*Selector, error) {
	if text == "" {
		return nil, nil
	}
	return nil, errors.ErrUnsupported
}

// Matches reports whether the selector is true of m.
func (s *Selector) Matches(m Fields) bool { return s == nil }

func (s *Selector) String() string {
	if s == nil {
		return ""
	}
	return s.text
}
