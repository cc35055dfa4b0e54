package activemq

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxDepth = 100

// element is a node of the file. It remembers what has been asked of it, so that all else can be listed.
type element struct {
	name       string
	line       int
	text       string
	attributes []xml.Attr
	children   []*element
	// used says that the element itself is accounted for; whole, that all in it is too.
	used, whole bool
}

func parseXML(input io.Reader) (*element, error) {
	decoder := xml.NewDecoder(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(label)
		if err != nil || strings.HasPrefix(strings.ToLower(label), "utf-16") { // its BOM has been followed
			return input, err
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	open := []*element{{used: true}}
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return open[0], nil
		} else if err != nil {
			return nil, err
		}
		switch parent := open[len(open)-1]; token := token.(type) {
		case xml.StartElement:
			if len(open) > maxDepth {
				return nil, fmt.Errorf("line %d: elements nest more than %d deep", line, maxDepth)
			}
			e := &element{name: token.Name.Local, line: line, attributes: slices.DeleteFunc(token.Attr, isPlumbing)}
			parent.children, open = append(parent.children, e), append(open, e)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			parent.text += strings.TrimSpace(string(token))
		}
	}
}

func isPlumbing(a xml.Attr) bool {
	return a.Name.Space != "" || a.Name.Local == "xmlns" || a.Name.Local == "id"
}

// find returns the elements with one of some names at any depth, and counts those around them as used.
func (e *element) find(names ...string) (found []*element) {
	for _, child := range e.children {
		inside := child.find(names...)
		if slices.Contains(names, child.name) && len(inside) == 0 {
			inside = []*element{child}
		}
		child.used, found = child.used || len(inside) > 0, append(found, inside...)
	}
	return found
}

// take returns an attribute, which then counts as carried over.
func (e *element) take(name string) string {
	for i, a := range e.attributes {
		if a.Name.Local == name {
			e.attributes = slices.Delete(e.attributes, i, i+1)
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

// leftovers names what no one has asked for. It shows no value, since one may be a password.
func (e *element) leftovers(report func(line int, text string)) {
	switch {
	case e.whole:
		return
	case !e.used:
		report(e.line, "<"+e.name+">")
		return
	}
	for _, a := range e.attributes {
		report(e.line, a.Name.Local+" of <"+e.name+">")
	}
	for _, child := range e.children {
		child.leftovers(report)
	}
}
