package selector

import "unicode/utf8"

var comparisons = map[string]operator{
	"=": opEqual, "<>": opNotEqual,
	"<": opLess, "<=": opLessOrEqual,
	">": opGreater, ">=": opGreaterOrEqual,
}

const onlyNumbersOrder = "only numbers have an order; strings and booleans take = and <>"

func (p *parser) predicate() (*node, error) {
	left, err := p.sum()
	if err != nil {
		return nil, err
	}
	if op, ok := p.acceptOperator(comparisons); ok {
		return p.comparison(op, left)
	}
	if p.token.is("IS") {
		return p.nameTest(left, false, p.isNull)
	}
	negated := p.accept("NOT")
	switch {
	case p.accept("BETWEEN"):
		return p.between(left, negated)
	case p.token.is("IN"):
		return p.nameTest(left, negated, p.in)
	case p.token.is("LIKE"):
		return p.nameTest(left, negated, p.like)
	case negated:
		return nil, p.expected("BETWEEN, IN or LIKE after NOT")
	}
	return left, nil
}

func (p *parser) comparison(op operator, left *node) (*node, error) {
	right, err := p.sum()
	if err != nil {
		return nil, err
	}
	if op != opEqual && op != opNotEqual {
		err = p.require(numberShape, onlyNumbersOrder, left, right)
	}
	return p.join(op, left.start, left, right), err
}

func (p *parser) between(subject *node, negated bool) (*node, error) {
	low, err := p.sum()
	if err != nil {
		return nil, err
	}
	if !p.accept("AND") {
		return nil, p.expected("AND and the upper bound of BETWEEN")
	}
	high, err := p.sum()
	if err != nil {
		return nil, err
	}
	n := p.join(opBetween, subject.start, subject, low, high)
	n.negated = negated
	return n, p.require(numberShape, onlyNumbersOrder, n.operands...)
}

// nameTest parses IS, IN and LIKE, which apply to a name only. The function
// rest reads what follows the keyword into the node.
func (p *parser) nameTest(subject *node, negated bool, rest func(*node) error) (*node, error) {
	keyword := p.advance()
	if name, ok := hyphenatedName(p.text, subject); ok {
		return nil, p.errorAt(subject.start, "%s needs a property name on its left, and %s", keyword.text, subtractionAdvice(name, name))
	}
	if subject.op != opField {
		return nil, p.errorAt(subject.start, "%s needs a property name on its left", keyword.text)
	}
	n := &node{negated: negated, start: subject.start, operands: []*node{subject}}
	err := rest(n)
	n.end = p.consumed
	return n, err
}

func (p *parser) isNull(n *node) error {
	n.op, n.negated = opIsNull, p.accept("NOT")
	if !p.accept("NULL") {
		return p.expected("NULL, as in IS NULL or IS NOT NULL")
	}
	return nil
}

func (p *parser) in(n *node) error {
	if !p.accept("(") {
		return p.expected("( and a list of strings after IN")
	}
	n.op, n.choices = opIn, map[string]struct{}{}
	for more := true; more; more = p.accept(",") {
		if p.token.kind != tokenString {
			return p.expected("a string in single quotes (IN takes nothing else)")
		}
		n.choices[p.advance().text] = struct{}{}
	}
	if !p.accept(")") {
		return p.expected("a comma or ) in the list of IN")
	}
	return nil
}

func (p *parser) like(n *node) error {
	if p.token.kind != tokenString {
		return p.expected("a pattern in single quotes after LIKE")
	}
	pattern := p.advance()
	escape, err := p.escape()
	if err != nil {
		return err
	}
	compiled, ok := compileLike(pattern.text, escape)
	if !ok {
		return p.errorAt(pattern.start, "the pattern ends with its escape character; double it to match %q itself", escape)
	}
	n.op, n.pattern = opLike, compiled
	return nil
}

func (p *parser) escape() (rune, error) {
	if !p.accept("ESCAPE") {
		return noEscape, nil
	}
	if p.token.kind != tokenString || utf8.RuneCountInString(p.token.text) != 1 {
		return 0, p.expected("one character in single quotes after ESCAPE")
	}
	escape, _ := utf8.DecodeRuneInString(p.advance().text)
	return escape, nil
}
