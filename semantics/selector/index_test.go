package selector

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// edges are integers around the points where floats and doubles start to round.
var edges = []int64{0, 1, -1, 1<<24 - 1, 1 << 24, 1<<24 + 1, -(1<<24 + 1), 1 << 53, 1<<53 + 1, math.MaxInt64, math.MinInt64}

func valuesNear(n int64) []Value {
	digits := strconv.FormatInt(n, 10)
	values := []Value{
		{}, BoolValue(true), BoolValue(false), IntValue(int32(n)), LongValue(n), FloatValue(float32(n)),
		DoubleValue(float64(n)), DoubleValue(-float64(n)), DoubleValue(float64(n) + 0.5), DoubleValue(math.NaN()),
	}
	for _, text := range []string{digits, "0" + digits, digits + ".0", "x", "TRUE", "false", ""} {
		values = append(values, StringValue([]byte(text)), UntypedValue([]byte(text)))
	}
	return values
}

func drawSelector(t *rapid.T, depth int) string {
	if depth > 0 && rapid.Bool().Draw(t, "compound") {
		form := rapid.SampledFrom([]string{"(%s OR %s)", "(%s AND %s)", "(NOT %s AND %s)"}).Draw(t, "form")
		return fmt.Sprintf(form, drawSelector(t, depth-1), drawSelector(t, depth-1))
	}
	term := rapid.SampledFrom([]string{
		"@ = #", "# = @", "@ = '#'", "@ = #.0", "@ = #f", "@ <> #", "@ > #", "@ = b", "@", "@ = FALSE", "TRUE = @",
		"@ IN ('#', 'x', '')", "@ NOT IN ('#')", "@ = 'TRUE'", "@ IS NULL",
	}).Draw(t, "term")
	name := rapid.SampledFrom([]string{"a", "a", "b"}).Draw(t, "name")
	number := strconv.FormatInt(rapid.SampledFrom(edges).Draw(t, "number"), 10)
	return strings.NewReplacer("@", name, "#", number).Replace(term)
}

func TestIndexAgreesWithMatches(t *testing.T) {
	var values []Value
	for _, n := range edges {
		values = append(values, valuesNear(n)...)
	}
	rapid.Check(t, func(t *rapid.T) {
		var index Index[int]
		selectors := map[int]*Selector{}
		for range 40 {
			item := rapid.IntRange(0, 20).Draw(t, "item")
			if rapid.IntRange(0, 3).Draw(t, "action") == 3 {
				index.Remove(selectors[item], item)
				delete(selectors, item)
			} else {
				selectors[item] = mustParse(t, drawSelector(t, 2))
				index.Add(selectors[item], item)
			}
		}
		shift := rapid.IntRange(0, len(values)).Draw(t, "shift")
		for i, v := range values {
			checkIndex(t, &index, selectors, message{"a": v, "b": values[(i+shift)%len(values)]})
		}
		for item, s := range selectors {
			index.Remove(s, item)
		}
		if left := index.Len() + len(index.tables) + len(index.byName) + len(index.unhashed.members); left > 0 {
			t.Fatalf("an emptied index still holds %+v", index)
		}
	})
}

func checkIndex(t failer, index *Index[int], selectors map[int]*Selector, m Fields) {
	var want []int
	for item, s := range selectors {
		if s.Matches(m) {
			want = append(want, item)
		}
	}
	got := index.AppendMatches(nil, m)
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) || index.Len() != len(selectors) {
		t.Fatalf("for %v the index of %d found %v, want %v of %v", m, index.Len(), got, want, selectors)
	}
}

func TestIndexKeepsOneSelectorForEachItem(t *testing.T) {
	var index Index[int]
	index.Remove(nil, 1)
	index.Add(mustParse(t, "a = 1"), 1)
	index.Add(nil, 1)
	index.Remove(mustParse(t, "a = 1"), 1)
	checkIndex(t, &index, map[int]*Selector{1: nil}, message{"a": IntValue(1)})

	index.Add(mustParse(t, "a = 1"), 1)
	index.Remove(mustParse(t, "a = 1"), 1)
	checkIndex(t, &index, nil, message{"a": IntValue(1)})
}

// countingFields counts look-ups, as a measure of work that needs no clock.
type countingFields struct {
	message
	lookups int
}

func (m *countingFields) Field(name string) Value {
	m.lookups++
	return m.message.Field(name)
}

// indexOf holds items 0 to count-1, each under form with its number for #.
func indexOf(t failer, form string, count int) *Index[int] {
	var index Index[int]
	for item := range count {
		index.Add(mustParse(t, strings.ReplaceAll(form, "#", strconv.Itoa(item))), item)
	}
	return &index
}

const order = "id=untyped:777 kind=untyped:order amount=untyped:12.5 vip=untyped:true"

func TestIndexCostFollowsTheMatches(t *testing.T) {
	for _, form := range []string{
		"id = #", "'#' = id", "id IN ('#', 'x#')", "id = # OR id = -#",
		"amount > 5 AND id = #", "vip AND (kind = 'order' AND id = #)",
	} {
		m := &countingFields{message: parseMessage(t, order)}
		if got := indexOf(t, form, 2000).AppendMatches(nil, m); !slices.Equal(got, []int{777}) || m.lookups > 15 {
			t.Errorf("%s: found %v with %d look-ups", form, got, m.lookups)
		}
	}
}

func TestIndexAllowsConcurrentReaders(t *testing.T) {
	index, m := indexOf(t, "id = # AND kind LIKE 'o%'", 1000), parseMessage(t, order)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			if got := index.AppendMatches(nil, m); !slices.Equal(got, []int{777}) {
				t.Errorf("found %v", got)
			}
		})
	}
	readers.Wait()
}
