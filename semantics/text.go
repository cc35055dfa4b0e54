package semantics

import (
	"bytes"
	"strings"
)

// IsTextual reports whether a content type makes a UTF-8 body a text message: text/*, JSON or XML.
func IsTextual(contentType []byte) bool {
	mediaType, _, _ := bytes.Cut(contentType, []byte(";"))
	kind, subtype, _ := bytes.Cut(bytes.TrimSpace(mediaType), []byte("/"))
	syntax := string(subtype[bytes.LastIndexByte(subtype, '+')+1:])
	return strings.EqualFold(string(kind), "text") || strings.EqualFold(syntax, "json") || strings.EqualFold(syntax, "xml")
}
