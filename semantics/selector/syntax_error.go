package selector

import (
	"fmt"
	"unicode/utf8"
)

// SyntaxError says where and why a selector is invalid.
type SyntaxError struct {
	Position int    // in characters, from 1; one past the last if the text ends too soon
	Reason   string // what was expected, or what is wrong
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("invalid selector at position %d: %s", e.Position, e.Reason)
}

func newSyntaxError(text string, offset int, reason string) error {
	return &SyntaxError{Position: utf8.RuneCountInString(text[:offset]) + 1, Reason: reason}
}

// excerpt quotes a piece of a selector, cut short so that an error stays readable.
func excerpt(text string) string {
	const longest = 40
	if utf8.RuneCountInString(text) > longest {
		return fmt.Sprintf("%.*q...", longest, text)
	}
	return fmt.Sprintf("%q", text)
}
