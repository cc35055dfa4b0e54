package selector

import (
	"bytes"
	"math"
	"strconv"
	"unsafe"
)

// convertFor converts an Untyped value so that it compares with the other kind.
// It gives Null if the text does not convert.
func convertFor(untyped Value, other Kind) Value {
	switch {
	case other == Bool:
		return asBool(untyped)
	case other.isNumber():
		return asNumberBeside(untyped, other)
	}
	return untyped
}

// asBool returns v as a Bool, or Null.
func asBool(v Value) Value {
	switch {
	case v.Kind == Bool:
		return v
	case v.Kind == Untyped && spells(v.Text, "true"):
		return BoolValue(true)
	case v.Kind == Untyped && spells(v.Text, "false"):
		return BoolValue(false)
	}
	return Value{}
}

// spells compares in any ASCII letter case; the length keeps Unicode folding out.
func spells(text []byte, word string) bool {
	return len(text) == len(word) && bytes.EqualFold(text, []byte(word))
}

// asNumber returns v as a number, or Null.
func asNumber(v Value) Value { return asNumberBeside(v, Null) }

// asNumberBeside is asNumber for one of two operands. Untyped text is a Long if
// it can be, else a Double; beside a Float it is a Float, so "0.1" equals 0.1f.
func asNumberBeside(v Value, other Kind) Value {
	if v.Kind.isNumber() {
		return v
	}
	if v.Kind != Untyped {
		return Value{}
	}
	text := borrowString(v.Text)
	if n, ok := parseLong(text); ok {
		return LongValue(n)
	}
	kind, bitSize := Double, 64
	if other == Float {
		kind, bitSize = Float, 32
	}
	if !isDecimal(text) || overflows(text, bitSize) {
		return Value{}
	}
	f, _ := strconv.ParseFloat(text, bitSize) // both of its errors were ruled out
	return Value{Kind: kind, Bits: math.Float64bits(f)}
}

// borrowString views text as a string without a copy. The string must not
// outlive the evaluation.
func borrowString(text []byte) string {
	return unsafe.String(unsafe.SliceData(text), len(text))
}
