package selector

import "math"

// key is a value in the form in which equal values hash alike. Its kind is
// String, Bool, Long, Float or Double; the zero key is filed nowhere.
type key struct {
	kind Kind
	bits uint64
	text string
}

// Below these sizes an integer equals only the Float, or the Double, of exactly
// its value. From there on promotion rounds, and several integers equal one.
const (
	floatExact  = 1 << 24
	doubleExact = 1 << 53
)

func textKey(text string) key { return key{kind: String, text: text} }

// appendLiteralKeys appends the key of every value that equals a string,
// boolean or integer literal.
func appendLiteralKeys(keys []key, literal Value) []key {
	if literal.Kind == String {
		return append(keys, textKey(string(literal.Text)))
	}
	keys = append(keys, scalarKey(literal))
	if literal.Kind == Bool {
		return keys
	}
	for _, rounded := range [...]Value{FloatValue(literal.float()), DoubleValue(literal.double())} {
		if k := scalarKey(rounded); k.kind != Long {
			keys = append(keys, k)
		}
	}
	return keys
}

// scalarKey returns the one key of a boolean or a number.
func scalarKey(v Value) key {
	switch v.Kind {
	case Bool:
		return key{kind: Bool, bits: v.Bits}
	case Byte, Short, Int, Long:
		return key{kind: Long, bits: v.Bits}
	case Float:
		return realKey(Float, float64(v.float()), floatExact)
	case Double:
		return realKey(Double, v.double(), doubleExact)
	}
	return key{}
}

func realKey(kind Kind, f, exact float64) key {
	switch {
	case f != math.Trunc(f): // a fraction or NaN equals no integer
		return key{}
	case math.Abs(f) < exact:
		return key{kind: Long, bits: uint64(int64(f))}
	}
	return key{kind: kind, bits: math.Float64bits(f)}
}

// untypedScalar reads untyped text as the boolean or number that it spells, or Null.
func untypedScalar(v Value) Value {
	if b := asBool(v); b.Kind == Bool {
		return b
	}
	return asNumber(v)
}
