package semantics

import (
	"errors"
	"testing"
)

func FuzzParseCursor(f *testing.F) {
	for _, seed := range []string{"", cursor{1, 2, 3}.String(), "1--2-3", "1-2-ffffffffffffffff", "1-2-3 "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		switch c, err := parseCursor(text); {
		case err != nil && !errors.Is(err, ErrInvalid):
			t.Errorf("%q: %v is not ErrInvalid", text, err)
		case err == nil && text != "" && (c.String() != text || c.passed < 0):
			t.Errorf("%q was read as %+v", text, c)
		}
	})
}
