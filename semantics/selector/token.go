package selector

type tokenKind uint8

const (
	tokenEnd     tokenKind = iota
	tokenInvalid           // text says what is wrong
	tokenName
	tokenKeyword // text is in upper case
	tokenSymbol
	tokenString // text is without its quotes
	tokenNumber
)

type token struct {
	kind       tokenKind
	text       string
	start, end int // byte offsets in the selector's text
}

// is reports whether the token is that keyword or symbol.
func (t token) is(text string) bool {
	return (t.kind == tokenKeyword || t.kind == tokenSymbol) && t.text == text
}

var keywords = []string{"NULL", "TRUE", "FALSE", "NOT", "AND", "OR", "BETWEEN", "LIKE", "IN", "IS", "ESCAPE"}

// symbols has each symbol before its own prefixes.
var symbols = []string{"<>", "<=", ">=", "<", ">", "=", "+", "-", "*", "/", "(", ")", ","}

// habits are spellings from other languages, with what to write instead.
var habits = []struct{ text, advice string }{
	{"!=", `"!=" is not an operator; write <>`},
	{"==", `"==" is not an operator; write =`},
	{"&&", `"&&" is not an operator; write AND`},
	{"||", `"||" is not an operator; write OR`},
	{"!", `"!" is not an operator; write NOT`},
	{`"`, `a string takes single quotes, as in 'text'`},
	{"/*", "a selector cannot hold a comment"},
}
