package selector

import "fmt"

// parser descends this grammar, with one token of look-ahead:
//
//	or        = and {OR and}
//	and       = not {AND not}
//	not       = NOT not | predicate
//	predicate = sum [(= | <> | < | <= | > | >=) sum]
//	          | sum [NOT] BETWEEN sum AND sum
//	          | name [NOT] IN (string {, string})
//	          | name [NOT] LIKE string [ESCAPE string]
//	          | name IS [NOT] NULL
//	sum       = product {(+ | -) product}
//	product   = unary {(* | /) unary}
//	unary     = (+ | -) unary | literal | name | (or)
type parser struct {
	text     string
	token    token // the next one
	consumed int   // where the token before it ends
	depth    int
	hyphens  bool // may be part of a name
}

// rule parses one production of the grammar.
type rule func() (*node, error)

func newParser(text string, offset int, hyphens bool) *parser {
	return &parser{text: text, token: scan(text, offset, hyphens), hyphens: hyphens}
}

func (p *parser) advance() token {
	t := p.token
	p.token, p.consumed = scan(p.text, t.end, p.hyphens), t.end
	return t
}

// accept consumes the keyword or symbol if it comes next.
func (p *parser) accept(text string) bool {
	if !p.token.is(text) {
		return false
	}
	p.advance()
	return true
}

// acceptOperator consumes one of the allowed symbols if it comes next.
func (p *parser) acceptOperator(allowed map[string]operator) (operator, bool) {
	op, ok := allowed[p.token.text]
	return op, ok && p.accept(p.token.text)
}

// join makes a node that runs from start to the last consumed token.
func (p *parser) join(op operator, start int, operands ...*node) *node {
	return &node{op: op, start: start, end: p.consumed, operands: operands}
}

// nested parses one level deeper, for the token that opens the level.
func (p *parser) nested(opener token, inner rule) (*node, error) {
	if p.depth == MaxNesting {
		return nil, p.errorAt(opener.start, "parentheses, NOT and signs nest more than %d deep", MaxNesting)
	}
	p.depth++
	defer func() { p.depth-- }()
	return inner()
}

func (p *parser) errorAt(offset int, format string, args ...any) error {
	return newSyntaxError(p.text, offset, fmt.Sprintf(format, args...))
}

// expected reports that the next token is not what the grammar needs.
func (p *parser) expected(what string) error {
	t := p.token
	found := excerpt(p.text[t.start:t.end])
	switch t.kind {
	case tokenInvalid:
		return p.errorAt(t.start, "%s", t.text)
	case tokenEnd:
		found = "the end of the selector"
	case tokenKeyword:
		found = "the reserved word " + t.text
	}
	return p.errorAt(t.start, "expected %s, found %s", what, found)
}

// require refuses a node that cannot have the wanted shape for any message.
func (p *parser) require(want shape, why string, nodes ...*node) error {
	for _, n := range nodes {
		if got := n.shape(); got != want && got != anyShape {
			if p.token.kind == tokenInvalid {
				return p.expected("") // the real cause, as in "1 != a"
			}
			return p.errorAt(n.start, "%s is %v, but %s", excerpt(p.text[n.start:n.end]), got, why)
		}
	}
	return nil
}
