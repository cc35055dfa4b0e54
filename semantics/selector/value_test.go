package selector

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestKindNamesAndStoredNumbers(t *testing.T) {
	const want = "[null boolean byte short int long float double string untyped kind 10]"
	if got := fmt.Sprint([]fmt.Stringer{Null, Bool, Byte, Short, Int, Long, Float, Double, String, Untyped, Kind(10)}); got != want {
		t.Errorf("got %s", got)
	}
	for number, kind := range []Kind{Null, Bool, Byte, Short, Int, Long, Float, Double, String, Untyped} {
		if int(kind) != number {
			t.Errorf("kind %d became %d", number, kind)
		}
	}
}

func TestAppendText(t *testing.T) {
	for want, v := range map[string]Value{
		"":          {},
		"true":      BoolValue(true),
		"-5":        ByteValue(-5),
		"0.1":       FloatValue(0.1),
		"12.0":      DoubleValue(12),
		"1E+21":     DoubleValue(1e21),
		"NaN":       DoubleValue(math.NaN()),
		"Infinity":  DoubleValue(math.Inf(1)),
		"-Infinity": DoubleValue(math.Inf(-1)),
		"text":      StringValue([]byte("text")),
	} {
		if got := string(v.AppendText([]byte("x="))); got != "x="+want {
			t.Errorf("got %q, want %q", got, "x="+want)
		}
	}
}

// A double that crosses STOMP as text must still be the same double.
func TestDoubleSurvivesAsUntypedText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := DoubleValue(rapid.Float64().Draw(t, "f"))
		if back := asNumber(UntypedValue(v.AppendText(nil))); back.Kind != Double || back.Bits != v.Bits {
			t.Fatalf("%s came back as %v", v.AppendText(nil), back)
		}
	})
}

func TestUntypedNumbersAgreeWithStrconv(t *testing.T) {
	decimal := regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
	check := func(t failer, text string) {
		for kind, bitSize := range map[Kind]int{Float: 32, Double: 64} {
			var want Value
			if n, err := strconv.ParseInt(text, 10, 64); err == nil {
				want = LongValue(n)
			} else if f, err := strconv.ParseFloat(text, bitSize); err == nil && decimal.MatchString(text) {
				want = Value{Kind: kind, Bits: math.Float64bits(f)}
			}
			if got := asNumberBeside(UntypedValue([]byte(text)), kind); got.Kind != want.Kind || got.Bits != want.Bits {
				t.Fatalf("%q beside a %v is %v, want %v", text, kind, got, want)
			}
		}
	}
	for _, limit := range []string{floatOverflow, doubleOverflow} {
		for _, text := range []string{limit, limit[:len(limit)-1] + "0.9", "0.0" + limit + "e" + strconv.Itoa(len(limit)+1)} {
			check(t, text)
		}
	}
	texts := rapid.OneOf(
		rapid.StringMatching(`[-+0-9.eE_x]{0,6}`),
		rapid.StringMatching(`[-+]?0?922337203685477580[0-9]{1,2}`),
		rapid.StringMatching(`0?(1\.797693134862315|3\.40282356)[0-9]{0,3}e(30[789]|3[789])`),
		rapid.StringMatching(`0?\.0?[01]e-?[0-9]{1,25}`),
	)
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(texts, 10, 10).Draw(t, "texts") {
			check(t, text)
		}
	})
}
