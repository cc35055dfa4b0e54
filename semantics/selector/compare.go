package selector

import "bytes"

// compare applies one of the six comparisons. Values of unlike types compare
// false, even under <> (§3.8.1.1).
func compare(op operator, a, b Value) truth {
	equality := op == opEqual || op == opNotEqual
	switch {
	case a.Kind == Untyped && b.Kind == Untyped && !equality:
		a, b = asNumber(a), asNumber(b)
	case a.Kind == Untyped:
		a = convertFor(a, b.Kind)
	case b.Kind == Untyped:
		b = convertFor(b, a.Kind)
	}
	switch {
	case a.Kind == Null || b.Kind == Null:
		return isUnknown
	case a.Kind.isNumber() && b.Kind.isNumber():
		return truthOf(compareNumbers(op, a, b))
	case equality && a.Kind.isText() && b.Kind.isText():
		return truthOf(bytes.Equal(a.Text, b.Text) == (op == opEqual))
	case equality && a.Kind == Bool && b.Kind == Bool:
		return truthOf((a.Bits == b.Bits) == (op == opEqual))
	}
	return isFalse
}

func compareNumbers(op operator, a, b Value) bool {
	switch promoted(a.Kind, b.Kind) {
	case Double:
		return holds(op, a.double(), b.double())
	case Float:
		return holds(op, a.float(), b.float())
	}
	return holds(op, a.long(), b.long())
}

// holds spells out each operator, since NaN has no place in a three-way order.
func holds[N int64 | float32 | float64](op operator, a, b N) bool {
	switch op {
	case opEqual:
		return a == b
	case opNotEqual:
		return a != b
	case opLess:
		return a < b
	case opLessOrEqual:
		return a <= b
	case opGreater:
		return a > b
	}
	return a >= b
}
