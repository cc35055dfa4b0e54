package config

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

// parseDocument returns the root of the one YAML document in content, or nil if
// there is none to read.
func parseDocument(content []byte, report *report) *yaml.Node {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	if err != nil {
		report.add(0, "", "%v; save the file as UTF-8", err)
		return nil
	}
	var root *yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			reportSyntax(err, string(text), report)
			return nil
		case isNull(document.Content[0]):
		case root != nil:
			report.add(document.Line, "", "a second YAML document begins here; remove the --- line to join the two")
			return root
		default:
			root = document.Content[0]
		}
	}
}

// yaml.v3 gives the line of a syntax error only as text.
var syntaxErrorPattern = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// syntaxTraps are the usual causes of syntax errors. The parser's words do not
// name them, and the line it gives is often only the start of the enclosing block.
var syntaxTraps = []struct {
	line *regexp.Regexp
	fix  string
}{
	{regexp.MustCompile(`\x00`), "the file has NUL bytes; save it as UTF-8"},
	{regexp.MustCompile("^```"), "this line is a Markdown fence; remove it"},
	{regexp.MustCompile(`^[^#]*\x{A0}`), "this line has a no-break space; type a plain one"},
	{regexp.MustCompile(`^[ -]*\t\s*[^\s#]`), "this line is indented with a tab; use spaces"},
	{regexp.MustCompile(`^ *\t\s*(#|$)`), "this line begins with a tab; remove it"},
	{regexp.MustCompile(`^[^#"'$]*[{\[][^#"']*\$\{`), `inside { } or [ ], put a value with ${NAME} in quotes`},
}

func reportSyntax(err error, text string, report *report) {
	parts := syntaxErrorPattern.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1]) // 0 if the parser gave none
	reason := parts[2]
	// The parser quotes the name, which is the rest of a password that begins with *.
	if strings.HasPrefix(reason, "unknown anchor") {
		report.add(line, "", "not valid YAML (an alias names no anchor): put quotes around a value that begins with *")
		return
	}
	// The parser may also stumble only after the line at fault, so the search goes round.
	lines := strings.Split(text, "\n")
	for n := range lines {
		i := (max(line-1, 0) + n) % len(lines)
		for _, trap := range syntaxTraps {
			if trap.line.MatchString(lines[i]) {
				report.add(i+1, "", "not valid YAML (%s): %s", reason, trap.fix)
				return
			}
		}
	}
	report.add(line, "", "not valid YAML (%s): check the indentation, quotes and brackets from here on", reason)
}
