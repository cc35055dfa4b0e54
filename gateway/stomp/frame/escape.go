package frame

import "bytes"

// byteSet is a set of the few bytes that mean something in a header line.
type byteSet uint8

const (
	nul byteSet = 1 << iota
	lineFeed
	carriageReturn
	colon
	backslash
)

var setOf = [256]byteSet{0: nul, '\n': lineFeed, '\r': carriageReturn, ':': colon, '\\': backslash}

var escapedInName = [...]byteSet{
	V10: nul | lineFeed | colon,
	V11: nul | lineFeed | colon | backslash,
	V12: nul | lineFeed | colon | backslash | carriageReturn,
}

var escapedInValue = [...]byteSet{
	V10: nul | lineFeed,
	V11: escapedInName[V11],
	V12: escapedInName[V12],
}

func appendEscaped[T string | []byte](dst []byte, text T, escaped byteSet) []byte {
	from := 0
	for i := 0; i < len(text); i++ {
		if setOf[text[i]]&escaped != 0 {
			dst = append(dst, text[from:i]...)
			dst = append(dst, escapeOf(text[i])...)
			from = i + 1
		}
	}
	return append(dst, text[from:]...)
}

func escapeOf(b byte) string {
	switch b {
	case '\n':
		return `\n`
	case '\r':
		return `\r`
	case ':':
		return `\c`
	case '\\':
		return `\\`
	}
	// NUL has no escape, and several clients close on one they do not know.
	return "\uFFFD"
}

// unescape decodes text in place. It keeps an unknown escape as it is, although
// the specification calls it fatal, since clients send Windows paths unescaped.
func unescape(text []byte, v Version) []byte {
	out := bytes.IndexByte(text, '\\')
	if out < 0 {
		return text
	}
	for in := out; in < len(text); in++ {
		b := text[in]
		if b == '\\' && in+1 < len(text) {
			if decoded, known := decodeEscape(text[in+1], v); known {
				b = decoded
				in++
			}
		}
		text[out] = b
		out++
	}
	return text[:out:out]
}

func decodeEscape(letter byte, v Version) (decoded byte, known bool) {
	switch letter {
	case 'n':
		return '\n', true
	case 'c':
		return ':', true
	case '\\':
		return '\\', true
	case 'r':
		return '\r', v >= V12
	}
	return 0, false
}

// trimPadding never returns nil for a value that is present, unlike bytes.Trim.
func trimPadding(value []byte) []byte {
	from, to := 0, len(value)
	for from < to && (value[from] == ' ' || value[from] == '\t') {
		from++
	}
	for from < to && (value[to-1] == ' ' || value[to-1] == '\t') {
		to--
	}
	return value[from:to:to]
}
