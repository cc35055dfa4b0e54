package selector

import "slices"

// operator says what a node does.
type operator uint8

const (
	opLiteral operator = iota
	opField

	opPlus // the signs
	opMinus
	opArithmetic // a chain of the next four, which occur only in node.steps
	opAdd
	opSubtract
	opMultiply
	opDivide

	opEqual
	opNotEqual
	opLess
	opLessOrEqual
	opGreater
	opGreaterOrEqual
	opBetween
	opIn
	opLike
	opIsNull

	opNot
	opAnd
	opOr
)

// node is one term of a selector. The tree keeps the shape in which the user
// wrote it, and each node knows its own text and can be evaluated alone.
//
// A chain (a OR b OR c, a + b - c) is one node with many operands, so recursion
// over the tree is bounded by MaxNesting and not by the selector's length.
type node struct {
	op         operator
	negated    bool // NOT BETWEEN, NOT IN, NOT LIKE, IS NOT NULL
	start, end int  // byte offsets in the selector's text
	operands   []*node

	literal Value               // opLiteral
	name    string              // opField
	steps   []operator          // opArithmetic: steps[i] stands before operands[i+1]
	choices map[string]struct{} // opIn
	pattern *likePattern        // opLike
}

// walk yields the node and then all below it, in the order of the text.
func (n *node) walk(yield func(*node) bool) { n.visit(yield) }

func (n *node) visit(yield func(*node) bool) bool {
	return yield(n) && !slices.ContainsFunc(n.operands, func(operand *node) bool { return !operand.visit(yield) })
}

// shape is what the text alone tells about a node's result.
type shape uint8

const (
	anyShape shape = iota // a field: only a message can tell
	conditionShape
	numberShape
	stringShape
)

func (s shape) String() string {
	return [...]string{"a property", "a boolean", "a number", "a string"}[s]
}

func (n *node) shape() shape {
	switch n.op {
	case opField:
		return anyShape
	case opPlus, opMinus, opArithmetic:
		return numberShape
	case opLiteral:
		if n.literal.Kind == String {
			return stringShape
		}
		if n.literal.Kind.isNumber() {
			return numberShape
		}
	}
	return conditionShape
}
