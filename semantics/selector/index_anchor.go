package selector

// anchor is a term that is true exactly when one field has one of some keys.
//
// Its keys are all text or all scalar. An Untyped value is looked up once as
// each, and so cannot reach the same item twice.
type anchor struct {
	name string
	keys []key
}

// appendAnchors appends the anchors that must be true for n to be true.
func appendAnchors(anchors []anchor, n *node) []anchor {
	if n.op == opAnd {
		for _, conjunct := range n.operands {
			anchors = appendAnchors(anchors, conjunct)
		}
		return anchors
	}
	var a anchor
	if a.include(n) {
		anchors = append(anchors, a)
	}
	return anchors
}

// include widens the anchor by the term n, and reports whether that is possible.
func (a *anchor) include(n *node) bool {
	switch n.op {
	case opField:
		return a.includeEquality(n, &node{op: opLiteral, literal: BoolValue(true)})
	case opEqual:
		return a.includeEquality(n.operands[0], n.operands[1]) || a.includeEquality(n.operands[1], n.operands[0])
	case opIn:
		if n.negated || !a.admit(n.operands[0].name, true) {
			return false
		}
		for choice := range n.choices {
			a.keys = append(a.keys, textKey(choice))
		}
		return true
	case opOr:
		for _, alternative := range n.operands {
			if !a.include(alternative) {
				return false
			}
		}
		return true
	}
	return false
}

func (a *anchor) includeEquality(field, other *node) bool {
	kind := other.literal.Kind
	if field.op != opField || other.op != opLiteral || kind == Float || kind == Double {
		return false
	}
	if !a.admit(field.name, kind == String) {
		return false
	}
	a.keys = appendLiteralKeys(a.keys, other.literal)
	return true
}

// admit reports whether keys of that field and sort fit with those so far.
func (a *anchor) admit(name string, text bool) bool {
	if len(a.keys) == 0 {
		a.name = name
		return true
	}
	return a.name == name && (a.keys[0].kind == String) == text
}
