package config

import (
	"regexp"
)

const hidden = "xxxxx"

// Secret is text that no formatting verb, log or encoder shows. A conversion to
// string gives the text.
type Secret string

func (Secret) String() string   { return hidden }
func (Secret) GoString() string { return hidden }

// MarshalText serves log/slog and encoding/json.
func (Secret) MarshalText() ([]byte, error) { return []byte(hidden), nil }

func parseSecret(text string) (Secret, error) {
	text, err := parseNonEmpty(text)
	return Secret(text), err
}

// It reaches to the last @, since a password that was not encoded may hold anything.
var loginPattern = regexp.MustCompile(`(?s)^(\s*[\w+]+://)?.*:.*@`)

// withoutLogin hides the user and password of what may be a URL, however malformed.
func withoutLogin(text string) string {
	return loginPattern.ReplaceAllString(text, "${1}"+hidden+"@")
}
