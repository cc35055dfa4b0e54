package selector

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const whitespace = " \t\f\r\n"

// scan returns the first token at or after offset.
func scan(text string, offset int, hyphens bool) token {
	rest := strings.TrimLeft(text[offset:], whitespace)
	start := len(text) - len(rest)
	kind, content, length := scanToken(rest)
	if hyphens && (kind == tokenName || kind == tokenKeyword) && strings.HasPrefix(rest[length:], "-") {
		length = len(rest) - len(strings.TrimLeftFunc(rest, continuesHyphenatedName))
		kind, content = tokenName, rest[:length]
	}
	return token{kind: kind, text: content, start: start, end: start + length}
}

func scanToken(rest string) (kind tokenKind, content string, length int) {
	first, _ := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
		return tokenEnd, "", 0
	case first == '\'':
		return scanString(rest)
	case first == '"':
		return scanQuotedName(rest)
	case isDigit(rest[0]), first == '.' && len(rest) > 1 && isDigit(rest[1]):
		return scanNumber(rest)
	case startsName(first):
		return scanWord(rest)
	}
	return scanSymbol(rest)
}

func scanString(rest string) (kind tokenKind, content string, length int) {
	for i := 1; i < len(rest); i++ {
		switch {
		case strings.HasPrefix(rest[i:], "''"):
			i++
		case rest[i] != '\'':
		case !utf8.ValidString(rest[1:i]):
			return tokenInvalid, "this string is not valid UTF-8", 0
		default:
			return tokenString, strings.ReplaceAll(rest[1:i], "''", "'"), i + 1
		}
	}
	return tokenInvalid, "this string has no closing quote; write '' for a quote inside one", 0
}

// scanQuotedName takes Artemis's "order-kind". It does so only for a name that needs
// the quotes and stands before an operator, as a string in the wrong quotes is more common.
func scanQuotedName(rest string) (kind tokenKind, content string, length int) {
	name, after, closed := strings.Cut(rest[1:], `"`)
	if after = strings.TrimLeft(after, whitespace); closed && after != "" && utf8.ValidString(name) && strings.TrimLeftFunc(name, continuesName) != "" {
		kind, word, _ := scanWord(after)
		if strings.ContainsAny(after[:1], "=<>") || kind == tokenKeyword && word != "AND" && word != "OR" {
			return tokenName, name, len(name) + len(`""`)
		}
	}
	return scanSymbol(rest)
}

func scanWord(rest string) (kind tokenKind, content string, length int) {
	word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, continuesName))]
	for _, keyword := range keywords {
		// Equal lengths keep Unicode folding out: "iſ" is a name, not IS.
		if len(word) == len(keyword) && strings.EqualFold(word, keyword) {
			return tokenKeyword, keyword, len(word)
		}
	}
	return tokenName, word, len(word)
}

func scanNumber(rest string) (kind tokenKind, content string, length int) {
	length = numberLength(rest)
	// A keyword may touch a number, as in "a=1AND b=2". Nothing else may.
	if kind, _, tail := scanWord(rest[length:]); tail > 0 && kind != tokenKeyword {
		return tokenInvalid, excerpt(rest[:length+tail]) + " is not a number, and a name cannot start with a digit", 0
	}
	return tokenNumber, rest[:length], length
}

func scanSymbol(rest string) (kind tokenKind, content string, length int) {
	for _, habit := range habits {
		if strings.HasPrefix(rest, habit.text) {
			return tokenInvalid, habit.advice, 0
		}
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(rest, symbol) {
			return tokenSymbol, symbol, len(symbol)
		}
	}
	_, size := utf8.DecodeRuneInString(rest)
	return tokenInvalid, fmt.Sprintf("the character %q can stand only inside a string", rest[:size]), 0
}

// startsName and continuesName describe a Java identifier.
func startsName(r rune) bool {
	return unicode.IsLetter(r) || unicode.In(r, unicode.Nl, unicode.Sc, unicode.Pc)
}

func continuesName(r rune) bool {
	return startsName(r) || unicode.In(r, unicode.Nd, unicode.Mn, unicode.Mc)
}

func continuesHyphenatedName(r rune) bool { return r == '-' || continuesName(r) }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
