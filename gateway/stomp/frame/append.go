package frame

import "strconv"

// AppendCommand starts a frame.
func AppendCommand(dst []byte, c Command) []byte {
	dst = append(dst, c.String()...)
	return append(dst, '\n')
}

// AppendHeader appends one header line, escaped for the version. CONNECT and
// CONNECTED have no escapes in any version, so pass V10 for their headers.
//
// No input can break the frame. A byte that the version cannot carry is
// replaced: NUL by U+FFFD and, on 1.0, LF by `\n` and a colon in a name by `\c`.
// A header without a name is left out.
func AppendHeader[N, V string | []byte](dst []byte, v Version, name N, value V) []byte {
	if len(name) == 0 {
		return dst
	}
	dst = appendEscaped(dst, name, escapedInName[v])
	dst = append(dst, ':')
	dst = appendEscaped(dst, value, escapedInValue[v])
	return append(dst, '\n')
}

// AppendIntHeader appends a header whose value is a number. The name is the
// program's own, and is not escaped.
func AppendIntHeader(dst []byte, name string, value int64) []byte {
	dst = append(dst, name...)
	dst = append(dst, ':')
	dst = strconv.AppendInt(dst, value, 10)
	return append(dst, '\n')
}

// AppendBody ends a frame. A body that may hold a NUL needs a content-length
// header before it.
func AppendBody(dst, body []byte) []byte {
	dst = append(dst, '\n')
	dst = append(dst, body...)
	return append(dst, 0, '\n')
}
