package selector

var (
	sumSteps     = map[string]operator{"+": opAdd, "-": opSubtract}
	productSteps = map[string]operator{"*": opMultiply, "/": opDivide}
)

const onlyNumbersCompute = "arithmetic needs numbers"

func (p *parser) sum() (*node, error)     { return p.arithmeticChain(sumSteps, p.product) }
func (p *parser) product() (*node, error) { return p.arithmeticChain(productSteps, p.unary) }

func (p *parser) arithmeticChain(allowed map[string]operator, operand rule) (*node, error) {
	first, err := operand()
	if err != nil {
		return nil, err
	}
	step, ok := p.acceptOperator(allowed)
	if !ok {
		return first, nil
	}
	chain := &node{op: opArithmetic, start: first.start, operands: []*node{first}}
	for ; ok; step, ok = p.acceptOperator(allowed) {
		next, err := operand()
		if err != nil {
			return nil, err
		}
		chain.steps = append(chain.steps, step)
		chain.operands = append(chain.operands, next)
	}
	chain.end = p.consumed
	return chain, p.require(numberShape, onlyNumbersCompute, chain.operands...)
}

func (p *parser) unary() (*node, error) {
	t := p.token
	switch {
	case t.is("+"):
		return p.signed(opPlus)
	case t.is("-"):
		return p.signed(opMinus)
	case t.is("("):
		return p.parenthesized()
	case t.kind == tokenNumber:
		return p.number(t.start, false)
	case t.kind == tokenString:
		return p.literal(t.start, StringValue([]byte(t.text))), nil
	case t.is("TRUE"), t.is("FALSE"):
		return p.literal(t.start, BoolValue(t.is("TRUE"))), nil
	case t.kind == tokenName:
		p.advance()
		return &node{op: opField, start: t.start, end: t.end, name: t.text}, nil
	case t.is("NULL"):
		return nil, p.errorAt(t.start, "NULL is not a value; write IS NULL or IS NOT NULL after a property name")
	}
	return nil, p.expected("a property name or a value")
}

func (p *parser) signed(op operator) (*node, error) {
	sign := p.advance()
	if p.token.kind == tokenNumber {
		return p.number(sign.start, op == opMinus)
	}
	operand, err := p.nested(sign, p.unary)
	if err != nil {
		return nil, err
	}
	return p.join(op, sign.start, operand), p.require(numberShape, onlyNumbersCompute, operand)
}

func (p *parser) parenthesized() (*node, error) {
	open := p.advance()
	inner, err := p.nested(open, p.or)
	if err != nil {
		return nil, err
	}
	if !p.accept(")") {
		return nil, p.expected("an operator or a closing )")
	}
	inner.start, inner.end = open.start, p.consumed
	return inner, nil
}

func (p *parser) number(start int, negative bool) (*node, error) {
	value, err := numberLiteral(p.token.text, negative)
	if err != nil {
		return nil, p.errorAt(p.token.start, "%s %v", excerpt(p.token.text), err)
	}
	return p.literal(start, value), nil
}

// literal consumes the token that value was read from.
func (p *parser) literal(start int, value Value) *node {
	return &node{op: opLiteral, start: start, end: p.advance().end, literal: value}
}
