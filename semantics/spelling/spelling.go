// Package spelling finds the name that a mistyped one was meant to be.
package spelling

import "strings"

// longest bounds the work, which grows with the square of a name's length.
const longest = 256

// Closest returns the choice that is the fewest slips of the hand away from
// word, whatever the letter case, if any is near enough to be worth suggesting.
func Closest(word string, choices []string) (closest string, found bool) {
	if len(word) > longest {
		return "", false
	}
	word = strings.ToLower(word)
	limit := min(max(2, len(word)/4), (len(word)+1)/3)
	for _, choice := range choices {
		if max(len(choice)-len(word), len(word)-len(choice)) > limit {
			continue
		}
		if d := slips(word, strings.ToLower(choice)); d <= limit {
			closest, found, limit = choice, true, d-1
		}
	}
	return closest, found
}

// slips counts the bytes to insert, delete, replace or swap with a neighbour to turn a into b.
func slips(a, b string) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, above, row = above, row, older
		row[0] = i + 1
		for j := range len(b) {
			replaced := above[j]
			if a[i] != b[j] {
				replaced++
			}
			row[j+1] = min(replaced, row[j]+1, above[j+1]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
