package main

import (
	"strings"
	"testing"
)

func TestAWideCharacterTakesTwoColumns(t *testing.T) {
	var got strings.Builder
	check(t, table{{"注文", 1}, {"orders", 2}, {"a\x00", 3}}.print(&got))
	if want := "注文    1\norders  2\na\\x00   3\n"; got.String() != want {
		t.Errorf("got %q, want %q", got.String(), want)
	}
}
