package selector

// test evaluates the node as a condition.
func (n *node) test(m Fields) truth {
	switch n.op {
	case opAnd:
		return n.all(m)
	case opOr:
		return n.any(m)
	case opNot:
		return n.operands[0].test(m).not()
	case opEqual, opNotEqual, opLess, opLessOrEqual, opGreater, opGreaterOrEqual:
		return compare(n.op, n.operands[0].value(m), n.operands[1].value(m))
	case opBetween:
		return n.between(m)
	case opIn, opLike:
		return n.testText(n.operands[0].value(m))
	case opIsNull:
		return truthOf((n.operands[0].value(m).Kind == Null) != n.negated)
	}
	if v := asBool(n.value(m)); v.Kind == Bool {
		return truthOf(v.Bits != 0)
	}
	return isUnknown
}

// value evaluates the node as an operand. Unknown is Null.
func (n *node) value(m Fields) Value {
	switch n.op {
	case opLiteral:
		return n.literal
	case opField:
		return m.Field(n.name)
	case opPlus:
		return asNumber(n.operands[0].value(m))
	case opMinus:
		return negate(asNumber(n.operands[0].value(m)))
	case opArithmetic:
		result := n.operands[0].value(m)
		for i, step := range n.steps {
			result = compute(step, result, n.operands[i+1].value(m))
		}
		return result
	}
	return n.test(m).value()
}

func (n *node) all(m Fields) truth {
	result := isTrue
	for _, operand := range n.operands {
		if result = min(result, operand.test(m)); result == isFalse {
			break
		}
	}
	return result
}

func (n *node) any(m Fields) truth {
	result := isFalse
	for _, operand := range n.operands {
		if result = max(result, operand.test(m)); result == isTrue {
			break
		}
	}
	return result
}

// between follows §3.8.1.1, where NOT BETWEEN is not the negation of BETWEEN:
// both are false of a string, and of NaN.
func (n *node) between(m Fields) truth {
	v, low, high := n.operands[0].value(m), n.operands[1].value(m), n.operands[2].value(m)
	if v.Kind == Untyped && low.Kind == high.Kind && low.Kind.isNumber() {
		v = convertFor(v, low.Kind) // once for both
	}
	if n.negated {
		return max(compare(opLess, v, low), compare(opGreater, v, high))
	}
	above := compare(opGreaterOrEqual, v, low)
	if above == isFalse {
		return isFalse
	}
	return min(above, compare(opLessOrEqual, v, high))
}

// testText evaluates IN and LIKE. Anything but text matches neither them nor
// their negations.
func (n *node) testText(v Value) truth {
	if !v.Kind.isText() {
		return isUnknown
	}
	var found bool
	if n.op == opIn {
		_, found = n.choices[string(v.Text)]
	} else {
		found = n.pattern.matches(v.Text)
	}
	return truthOf(found != n.negated)
}
