package selector

// selector parses the whole text.
func (p *parser) selector() (*node, error) {
	root, err := p.or()
	if err != nil {
		return nil, err
	}
	if p.token.kind != tokenEnd {
		return nil, p.expected("an operator or the end of the selector")
	}
	return root, p.require(conditionShape, "a selector is a condition, such as amount > 5", root)
}

func (p *parser) or() (*node, error)  { return p.logicChain(opOr, "OR", p.and) }
func (p *parser) and() (*node, error) { return p.logicChain(opAnd, "AND", p.not) }

func (p *parser) logicChain(op operator, keyword string, operand rule) (*node, error) {
	first, err := operand()
	if err != nil || !p.token.is(keyword) {
		return first, err
	}
	operands := []*node{first}
	for p.accept(keyword) {
		next, err := operand()
		if err != nil {
			return nil, err
		}
		operands = append(operands, next)
	}
	return p.join(op, first.start, operands...), p.require(conditionShape, keyword+" joins conditions", operands...)
}

func (p *parser) not() (*node, error) {
	if !p.token.is("NOT") {
		return p.predicate()
	}
	keyword := p.advance()
	operand, err := p.nested(keyword, p.not)
	if err != nil {
		return nil, err
	}
	return p.join(opNot, keyword.start, operand), p.require(conditionShape, "NOT needs a condition", operand)
}
