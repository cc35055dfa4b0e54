package selector

import (
	"math"
	"math/big"
	"strings"
)

// These checks on untyped text stand in for strconv's own: its errors allocate,
// and it accepts "NaN", "Inf", "0x1p4" and "1_0".

func parseLong(text string) (int64, bool) {
	digits := skipOneOf(text, "+-")
	var n uint64
	for i := range len(digits) {
		if !isDigit(digits[i]) || n > math.MaxInt64/10 {
			return 0, false
		}
		n = n*10 + uint64(digits[i]-'0')
	}
	if digits != "" && text[0] == '-' {
		return -int64(n), n <= -math.MinInt64
	}
	return int64(n), digits != "" && n <= math.MaxInt64
}

// isDecimal accepts a sign, digits with at most one point, and an exponent.
func isDecimal(text string) bool {
	unsigned := skipOneOf(text, "+-")
	rest := skipDigits(skipOneOf(skipDigits(unsigned), "."))
	mantissa := unsigned[:len(unsigned)-len(rest)]
	return mantissa != "" && mantissa != "." && skipExponent(rest) == ""
}

// The smallest numbers that round to infinity, 2^128 - 2^103 and 2^1024 - 2^970.
var floatOverflow, doubleOverflow = overflowDigits(128, 103), overflowDigits(1024, 970)

func overflowDigits(high, low uint) string {
	one := big.NewInt(1)
	return new(big.Int).Sub(new(big.Int).Lsh(one, high), new(big.Int).Lsh(one, low)).String()
}

// overflows reports whether decimal text rounds to infinity.
func overflows(text string, bitSize int) bool {
	limit := doubleOverflow
	if bitSize == 32 {
		limit = floatOverflow
	}
	digits, magnitude := significantDigits(text)
	if digits == "" || magnitude != int64(len(limit)) {
		return digits != "" && magnitude > int64(len(limit))
	}
	for i := range len(limit) {
		if digits = skipOneOf(digits, "."); digits == "" {
			return false // neither limit ends in a zero
		}
		if digits[0] != limit[i] {
			return digits[0] > limit[i]
		}
		digits = digits[1:]
	}
	return true
}

// significantDigits rewrites decimal text as 0.digits × 10^magnitude. The digits
// may still hold the text's point, and are empty for zero.
func significantDigits(text string) (digits string, magnitude int64) {
	mantissa := skipOneOf(text, "+-")
	if e := strings.IndexAny(mantissa, "eE"); e >= 0 {
		const far = 1 << 40 // more places than any text has digits
		exponent, ok := parseLong(mantissa[e+1:])
		if !ok && mantissa[e+1] == '-' {
			exponent = -far
		} else if !ok {
			exponent = far
		}
		mantissa, magnitude = mantissa[:e], min(max(exponent, -far), far)
	}
	digits = strings.TrimLeft(mantissa, "0.")
	whole := len(mantissa) - len(skipDigits(mantissa))
	leadingZeros := strings.Count(mantissa[:len(mantissa)-len(digits)], "0")
	return digits, magnitude + int64(whole-leadingZeros)
}
