package config

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// value is a node of the YAML tree that knows its place, and so can complain.
type value struct {
	node   *yaml.Node
	line   int
	path   string
	report *report
	// secret keeps what is written here out of every complaint.
	secret bool
}

func newValue(node *yaml.Node, path string, report *report) value {
	line := node.Line
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return value{node: node, line: line, path: path, report: report}
}

// child is a value inside v, and as secret as v.
func (v value) child(node *yaml.Node, path string) value {
	child := newValue(node, path, v.report)
	child.secret = v.secret
	return child
}

func (v value) concealed() value {
	v.secret = true
	return v
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Tag == "!!null"
}

func (v value) isMapping() bool { return v.node.Kind == yaml.MappingNode }
func (v value) isList() bool    { return v.node.Kind == yaml.SequenceNode }

func (v value) fail(format string, args ...any) {
	v.report.add(v.line, v.path, format, args...)
}

// reject reports a value, followed by what is wrong with it.
func (v value) reject(format string, args ...any) {
	v.fail("found %s: %s", v.describe(), fmt.Sprintf(format, args...))
}

func (v value) describe() string {
	switch {
	case v.isMapping():
		return "keys and values"
	case v.isList():
		return "a list"
	case isNull(v.node):
		return "no value"
	case v.secret:
		return "a value that is not shown"
	}
	written := v.node.Value
	if expanded, err := expandEnv(written); err == nil && expanded != written {
		return fmt.Sprintf("%.80q (from %.80q)", withoutLogin(expanded), withoutLogin(written))
	}
	return fmt.Sprintf("%.80q", withoutLogin(written))
}

// list returns the items of a sequence. A key whose items are all commented out
// has none, and is no mistake.
func (v value) list() []value {
	if !v.isList() {
		if !isNull(v.node) {
			v.reject(`expected a list; begin each item with "- "`)
		}
		return nil
	}
	items := make([]value, len(v.node.Content))
	for i, node := range v.node.Content {
		items[i] = v.child(node, fmt.Sprintf("%s[%d]", v.path, i))
	}
	return items
}

// oneOrList returns the items of a sequence, or else v as the only item.
func (v value) oneOrList() []value {
	if !v.isList() {
		return []value{v}
	}
	if len(v.node.Content) == 0 {
		v.fail("the list is empty; add an item")
	}
	return v.list()
}

// text returns a scalar with the environment filled in. That happens after the
// YAML is parsed, so no variable can change the shape of the file.
func (v value) text() (string, bool) {
	switch {
	case isNull(v.node):
		v.reject("give one, or remove it")
	case v.node.Kind != yaml.ScalarNode:
		v.reject("expected a single value")
	case strings.ContainsRune(v.node.Value, utf8.RuneError):
		v.reject("it has bytes that are not UTF-8; save the file as UTF-8")
	default:
		text, err := expandEnv(v.node.Value)
		if err == nil {
			return text, true
		}
		v.reject("%v", err)
	}
	return "", false
}

// parser converts text. Its error says what is expected, and leaves out the text.
type parser[T any] func(text string) (T, error)

// parse converts a scalar, or reports why it cannot.
func parse[T any](v value, convert parser[T]) (result T, ok bool) {
	text, ok := v.text()
	if !ok {
		return result, false
	}
	result, err := convert(text)
	if err != nil {
		v.reject("%v", err)
	}
	return result, err == nil
}
