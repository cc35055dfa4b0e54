package selector

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func explain(t *testing.T, text, properties string) Explanation {
	m := parseMessage(t, properties)
	return mustParse(t, text).Explain(m, slices.Sorted(maps.Keys(m)))
}

func TestExplainShowsEveryTerm(t *testing.T) {
	got := explain(t, "a > 5 AND (b = 'x' OR NOT c) AND a + a < d", "a=int:1 b=untyped:y c=boolean:false")
	a := Seen{"a", "int", "1"}
	want := Explanation{Result: "false", Terms: []Term{
		{Text: "a > 5", Result: "false", Seen: []Seen{a}},
		{Text: "(b = 'x' OR NOT c)", Result: "true"},
		{Text: "b = 'x'", Depth: 1, Result: "false", Seen: []Seen{{"b", "untyped", "y"}}},
		{Text: "NOT c", Depth: 1, Result: "true"},
		{Text: "c", Depth: 2, Result: "false", Seen: []Seen{{"c", "boolean", "false"}}},
		{Text: "a + a < d", Result: "unknown", Seen: []Seen{a, {"d", "null", ""}}, Hint: "the message has no property d"},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if got := explain(t, "", ""); !got.Matches() || len(got.Terms) != 0 {
		t.Errorf("no selector gives %+v", got)
	}
}

func TestExplanationsStaySmall(t *testing.T) {
	long := explain(t, numbered("a%d", "+", 999)+" > 0 OR "+numbered("b = %d", " OR ", 999), "b=int:998")
	if !long.Matches() || len(long.Terms) != mostTerms || len(long.Terms[0].Seen) != mostSeen {
		t.Errorf("a long selector is %s, with %d terms, of which the first saw %d", long.Result, len(long.Terms), len(long.Terms[0].Seen))
	}
	got := explain(t, "a = 'x'", "a=string:x"+strings.Repeat("é", 999)).Terms[0].Seen[0].Value
	if len(got) > 210 || !utf8.ValidString(got) || !strings.HasSuffix(got, "é...") {
		t.Errorf("got %q", got)
	}
}

func TestHints(t *testing.T) {
	for _, c := range []struct{ selector, message, hint string }{
		{"type = 'ORDER'", "type=untyped:order", "'order' and 'ORDER' differ only in letter case"},
		{"a <> 'x'", `a=string:"x "`, "'x ' and 'x' differ only in surrounding blanks"},
		{"a = 'x'", `a=untyped:" X\r"`, "' X\r' and 'x' differ only in letter case and surrounding blanks"},
		{"a = 'EU'", "a=untyped:'EU'", "'''EU''' and 'EU' differ only in the quotes that one of them contains"},
		{"a IN ('UK', 'EU')", "a=string:eu", "'eu' and 'EU' differ only in letter case"},
		{"a IN ('UK, EU')", "a=string:EU", "'UK, EU' is one string; each choice takes quotes of its own"},
		{"a LIKE 'ORD%'", "a=string:order", "'order' and the pattern differ only in letter case"},
		{"a LIKE 'ord*'", "a=string:order", "the wildcards of LIKE are % for any text and _ for one character"},
		{"a LIKE 'rde'", "a=string:order", "the pattern matches a part of 'order', but LIKE covers the whole; add % at its ends"},
		{"a = 'ord%'", "a=string:order", "= knows no wildcards; use LIKE, where % stands for any text"},
		{"a = '1'", "a=untyped:1.0", "'1.0' and '1' are the same number, but are compared as text"},
		{"'a' = 'x'", "a=string:x", "both sides are strings; a property's name takes no single quotes"},

		{"region = 'EU'", "amount=int:1", "the message has no property region"},
		{"region <> 'EU'", "", "the message has no property region; to select such messages too, add OR region IS NULL"},
		{"Region = 'EU'", "region=string:EU", "the message has no property Region, but it has region: names are case-sensitive"},
		{"regoin IS NOT NULL", "region=string:EU", "the message has no property regoin; did you mean region?"},
		{"correlationId = '1'", "JMSCorrelationID=string:1", "the message has no property correlationId; did you mean JMSCorrelationID?"},
		{"order_kind = 'x'", "order-kind=string:x", `the message has no property order_kind; did you mean "order-kind"?`},
		{"region = EU", "region=string:UK", "the message has no property EU; a string takes single quotes, as in 'EU'"},
		{`"New York" = city`, `city=string:"New York"`, `the message has no property "New York"; a string takes single quotes, as in 'New York'`},
		{"order-kind = 'x'", "order-kind=string:x", `order-kind is read as a subtraction; for the property, write "order-kind"`},
		{"correlation-id = 'x'", "JMSCorrelationID=string:x", "correlation-id is read as a subtraction; for the property, write JMSCorrelationID"},

		{"a = 12", "a=string:12", "type mismatch: a is the string '12', but it is compared with the int 12; write '12'"},
		{"'12' = a", "a=long:12", "type mismatch: a is the long 12, but it is compared with the string '12'; write 12"},
		{"a = TRUE", "a=untyped:yes", "type mismatch: a is the text 'yes', but it is compared with the boolean true"},
		{"a > 5", "a=untyped:12,50", "type mismatch: a is the text '12,50', but only numbers have an order"},
		{"a BETWEEN 1 AND 20", "a=string:12", "type mismatch: a is the string '12', but only numbers have an order"},
		{"a IN ('1')", "a=int:1", "type mismatch: a is the int 1, but IN and LIKE need a string"},
		{"a", "a=int:1", "type mismatch: a is the int 1, but a name that stands alone must be a boolean"},
		{"1 + -a > 0", "a=string:1", "type mismatch: a is the string '1', but arithmetic needs numbers"},
		{"1 + 4 / a > 0", "a=int:0", "4 / a divides an integer by zero"},

		{"a = 'x'", "a=string:x", ""},
		{"a = 'x'", "a=string:y", ""},
		{"a > 5", "a=untyped:1", ""},
		{"a-b > 5", "a=int:1 b=int:1", ""},
		{"a IS NULL", "b=int:1", ""},
		{"a LIKE 'x%'", "a=string:y", ""},
	} {
		if got := explain(t, c.selector, c.message).Terms[0].Hint; got != c.hint {
			t.Errorf("%s of %s\n got: %s\nwant: %s", c.selector, c.message, got, c.hint)
		}
	}
}
