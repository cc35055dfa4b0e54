package selector

import "math"

// promoted is Java's binary numeric promotion: the wider kind, and at least Int.
func promoted(a, b Kind) Kind { return max(a, b, Int) }

// long, float and double widen a number as Java does.
func (v Value) long() int64 { return int64(v.Bits) }

func (v Value) float() float32 {
	if v.Kind.isInteger() {
		return float32(v.long()) // by way of a double it could be rounded twice
	}
	return float32(v.double())
}

func (v Value) double() float64 {
	if v.Kind.isInteger() {
		return float64(v.long())
	}
	return math.Float64frombits(v.Bits)
}

// compute applies +, -, * or /. It gives Null for an operand that is no number,
// and for an integer division by zero.
func compute(op operator, a, b Value) Value {
	a, b = asNumberBeside(a, b.Kind), asNumberBeside(b, a.Kind)
	if a.Kind == Null || b.Kind == Null {
		return Value{}
	}
	switch kind := promoted(a.Kind, b.Kind); {
	case kind == Double:
		return DoubleValue(apply(op, a.double(), b.double()))
	case kind == Float:
		return FloatValue(apply(op, a.float(), b.float()))
	case op == opDivide && b.long() == 0:
		return Value{}
	case kind == Long:
		return LongValue(apply(op, a.long(), b.long()))
	}
	return IntValue(int32(apply(op, a.long(), b.long())))
}

func apply[N int64 | float32 | float64](op operator, a, b N) N {
	switch op {
	case opAdd:
		return a + b
	case opSubtract:
		return a - b
	case opMultiply:
		return a * b
	}
	return a / b
}

// negate takes a number or Null.
func negate(v Value) Value {
	switch v.Kind {
	case Byte, Short, Int:
		return IntValue(-int32(v.long()))
	case Long:
		return LongValue(-v.long())
	case Float, Double:
		return Value{Kind: v.Kind, Bits: math.Float64bits(-v.double())}
	}
	return Value{}
}
