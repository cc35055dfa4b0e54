package selector

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

const (
	decimalDigits = "0123456789"
	hexDigits     = decimalDigits + "abcdefABCDEF"
)

var (
	errMalformed = errors.New("is not a number")
	errOctal     = errors.New("starts with 0, which makes it octal, and holds an 8 or a 9")
	errLongRange = errors.New("is beyond the range of a long; add .0 to make it a double")
	errRealRange = errors.New("is too large for a floating-point number")
)

// numberLength measures the Java number that text starts with.
func numberLength(text string) int {
	var rest string
	if hasRadixPrefix(text) {
		rest = strings.TrimLeft(text[2:], hexDigits+"_")
	} else {
		rest = skipExponent(strings.TrimLeft(text, decimalDigits+"_."))
	}
	// The L of "1LIKE" is no suffix, but the L of "1LAND" is.
	if kind, _, _ := scanWord(rest); kind != tokenKeyword {
		rest = skipOneOf(rest, "lLfFdD")
	}
	return len(text) - len(rest)
}

func hasRadixPrefix(text string) bool {
	return len(text) > 1 && text[0] == '0' && strings.IndexByte("xXbB", text[1]) >= 0
}

// skipExponent skips "e5" or "E-5", and nothing if no digit follows.
func skipExponent(text string) string {
	if marked := skipOneOf(text, "eE"); len(marked) < len(text) {
		if digits := skipOneOf(marked, "+-"); digits != "" && isDigit(digits[0]) {
			return skipDigits(digits)
		}
	}
	return text
}

func skipOneOf(text, set string) string {
	if text != "" && strings.IndexByte(set, text[0]) >= 0 {
		return text[1:]
	}
	return text
}

func skipDigits(text string) string {
	for text != "" && isDigit(text[0]) {
		text = text[1:]
	}
	return text
}

// numberLiteral gives a number token its value. It takes the sign too, because
// the smallest long has no positive twin to negate.
func numberLiteral(text string, negative bool) (Value, error) {
	if hasRadixPrefix(text) || !strings.ContainsAny(text, ".eEfFdD") {
		return integerLiteral(text, negative)
	}
	kind, bitSize := Double, 64
	if strings.ContainsAny(text, "fF") {
		kind, bitSize = Float, 32
	}
	f, err := strconv.ParseFloat(strings.TrimRight(text, "fFdD"), bitSize)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return Value{}, errRealRange
	case err != nil:
		return Value{}, errMalformed
	case negative:
		f = -f
	}
	return Value{Kind: kind, Bits: math.Float64bits(f)}, nil
}

// integerLiteral gives an int where one will do, as Java does, so that int
// arithmetic wraps; otherwise a long.
func integerLiteral(text string, negative bool) (Value, error) {
	digits := strings.TrimRight(text, "lL")
	decimal := digits[0] != '0'
	bits, err := strconv.ParseUint(digits, 0, 64)
	largest := uint64(math.MaxInt64)
	if negative {
		largest++
	}
	switch {
	// Hex, octal and binary may fill all 64 bits.
	case errors.Is(err, strconv.ErrRange), decimal && bits > largest:
		return Value{}, errLongRange
	case err != nil && skipDigits(digits) == "":
		return Value{}, errOctal
	case err != nil:
		return Value{}, errMalformed
	case negative:
		bits = -bits
	}
	if n := int64(bits); digits == text && n == int64(int32(n)) {
		return Value{Kind: Int, Bits: bits}, nil
	}
	return Value{Kind: Long, Bits: bits}, nil
}
