package envelope

import (
	"bytes"
	"encoding/base64"
	"unicode/utf8"
)

// IsText reports whether a STOMP header could carry a value as it is.
func IsText(value []byte) bool { return utf8.Valid(value) && bytes.IndexByte(value, 0) < 0 }

// Text puts a native client's binary value in base64.
func Text(value []byte) []byte {
	if IsText(value) {
		return value
	}
	return base64.StdEncoding.AppendEncode(nil, value)
}
