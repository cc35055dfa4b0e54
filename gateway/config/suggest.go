package config

import (
	"fmt"
	"strings"
)

// suggest names the choice that a wrong word was probably meant to be, or else all of them.
func suggest(word string, choices []string) string {
	word = strings.ToLower(word)
	best, bestDistance := "", 1+max(2, len(word)/4)
	for _, choice := range choices {
		if d := editDistance(word, strings.ToLower(choice)); d < bestDistance {
			best, bestDistance = choice, d
		}
	}
	if best == "" {
		return "use one of: " + strings.Join(choices, ", ")
	}
	return fmt.Sprintf("did you mean %q?", best)
}

// editDistance counts the bytes to insert, delete or replace to turn a into b.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			replaced := diagonal
			if a[i] != b[j] {
				replaced++
			}
			diagonal = row[j+1]
			row[j+1] = min(replaced, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
