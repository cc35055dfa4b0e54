package selector

import (
	"fmt"
	"testing"
)

const typical = "kind IN ('order', 'refund') AND amount * 2 > 5 AND kind LIKE 'ord%' AND vip"

func BenchmarkParse(b *testing.B) {
	for name, text := range map[string]string{"typical": typical, "5000 terms": numbered("a=%d", " OR ", 5000)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				mustParse(b, text)
			}
		})
	}
}

func BenchmarkMatches(b *testing.B) {
	m := parseMessage(b, order)
	for name, text := range map[string]string{"string": "kind = 'order'", "number": "id > 5", "typical": typical} {
		s := mustParse(b, text)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.Matches(m)
			}
		})
	}
}

func BenchmarkIndex(b *testing.B) {
	m := parseMessage(b, order)
	for _, count := range []int{1000, 100_000} {
		index := indexOf(b, "kind = 'order' AND id = #", count)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var found []int
			for b.Loop() {
				found = index.AppendMatches(found[:0], m)
			}
		})
	}
}
