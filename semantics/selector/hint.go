package selector

import (
	"cmp"
	"fmt"
	"slices"
)

// hint names the likely mistake in a term that is not made of other terms, or gives "".
func (e explainer) hint(term *node) string {
	return cmp.Or(e.nameHint(term), e.arithmeticHint(term), e.typeHint(term), e.textHint(term))
}

// arithmeticHint finds what makes a calculation unknown, once all its names are known to exist.
func (e explainer) arithmeticHint(term *node) string {
	for n := range term.walk {
		if n.shape() != numberShape || n.value(e.message).Kind != Null {
			continue
		}
		i := slices.IndexFunc(n.operands, func(o *node) bool { return asNumber(o.value(e.message)).Kind == Null })
		if i < 0 {
			return e.source(n) + " divides an integer by zero"
		}
		if n.operands[i].op == opField {
			return e.mismatch(n.operands[i], onlyNumbersCompute)
		}
	}
	return ""
}

// typeHint finds a value that the term cannot use, whatever it holds.
func (e explainer) typeHint(term *node) string {
	switch term.op {
	case opIsNull, opLiteral:
	case opField:
		if term.test(e.message) == isUnknown {
			return e.mismatch(term, "a name that stands alone must be a boolean")
		}
	case opIn, opLike:
		if term.test(e.message) == isUnknown {
			return e.mismatch(term.operands[0], "IN and LIKE need a string")
		}
	case opEqual, opNotEqual:
		return e.unlikeHint(term.operands[0], term.operands[1])
	default:
		for _, n := range term.operands {
			if v := n.value(e.message); v.Kind != Null && asNumber(v).Kind == Null {
				return e.mismatch(n, "only numbers have an order")
			}
		}
	}
	return ""
}

// unlikeHint is for two values that are neither equal nor unequal, as only those of unlike types are.
func (e explainer) unlikeHint(left, right *node) string {
	if left.op == opLiteral {
		left, right = right, left
	}
	a, b := left.value(e.message), right.value(e.message)
	if a.Kind == Null || b.Kind == Null || compare(opEqual, a, b) == isTrue || compare(opNotEqual, a, b) == isTrue {
		return ""
	}
	hint := e.mismatch(left, "it is compared with "+described(b))
	if right.op == opLiteral && shown(UntypedValue(a.AppendText(nil))) == shown(UntypedValue(b.AppendText(nil))) {
		hint += "; write " + shown(a)
	}
	return hint
}

func (e explainer) mismatch(n *node, need string) string {
	return fmt.Sprintf("type mismatch: %s is %s, but %s", e.source(n), described(n.value(e.message)), need)
}

func described(v Value) string {
	if v.Kind == Untyped {
		return "the text " + shown(v)
	}
	return fmt.Sprintf("the %v %s", v.Kind, shown(v))
}
