package selector

import (
	"fmt"
	"slices"
	"strings"

	"jmsgate/semantics/spelling"
)

// headers are the names that §3.8.1.1 gives to a message's header fields.
var headers = []string{"JMSCorrelationID", "JMSDeliveryMode", "JMSMessageID", "JMSPriority", "JMSTimestamp", "JMSType"}

// nameHint explains the first name in the term that the message does not have.
func (e explainer) nameHint(term *node) string {
	for n := range term.walk {
		if name, ok := hyphenatedName(e.text, n); ok && n.value(e.message).Kind == Null && e.lacksSome(n.operands) {
			return e.hyphenHint(name)
		}
		if e.lacks(n) {
			return e.missingHint(term, n)
		}
	}
	return ""
}

func (e explainer) lacks(n *node) bool { return n.op == opField && n.value(e.message).Kind == Null }

func (e explainer) lacksSome(nodes []*node) bool { return slices.ContainsFunc(nodes, e.lacks) }

func (e explainer) hyphenHint(name string) string {
	meant, found := e.meantName(name)
	if !found {
		meant = name
	}
	return subtractionAdvice(name, meant)
}

func (e explainer) missingHint(term, field *node) string {
	missing := "the message has no property " + e.source(field)
	meant, found := e.meantName(field.name)
	switch {
	case e.standsForString(term, field, found):
		return fmt.Sprintf("%s; a string takes single quotes, as in %s", missing, shown(StringValue([]byte(field.name))))
	case found && strings.EqualFold(meant, field.name):
		return fmt.Sprintf("%s, but it has %s: names are case-sensitive", missing, written(meant))
	case found:
		return fmt.Sprintf("%s; did you mean %s?", missing, written(meant))
	case term.op == opIsNull:
		return ""
	case term.op == opNotEqual || term.negated:
		return fmt.Sprintf("%s; to select such messages too, add OR %s IS NULL", missing, written(field.name))
	}
	return missing
}

// standsForString reports whether a missing name is compared as a string would be, as in region = EU.
func (e explainer) standsForString(term, field *node, resemblesName bool) bool {
	if term.op != opEqual && term.op != opNotEqual || !slices.Contains(term.operands, field) {
		return false
	}
	other := term.operands[1-slices.Index(term.operands, field)]
	v := other.value(e.message)
	if other.op != opField || !v.Kind.isText() {
		return false
	}
	return strings.EqualFold(string(v.Text), field.name) || field == term.operands[1] && !resemblesName && asNumber(v).Kind == Null
}

// meantName finds the message's own name for one that it lacks.
func (e explainer) meantName(name string) (meant string, found bool) {
	names := slices.DeleteFunc(slices.Concat(e.properties, headers), func(known string) bool {
		return (known == name || slices.Contains(headers, known)) && e.message.Field(known).Kind == Null
	})
	if i := slices.IndexFunc(names, func(known string) bool { return bare(known) == bare(name) }); i >= 0 {
		return names[i], true
	}
	if slices.Contains(headers, name) {
		return "", false
	}
	return spelling.Closest(name, names)
}

var separators = strings.NewReplacer("-", "", "_", "", ".", "")

// bare makes correlation-id, correlationId and JMSCorrelationID the same.
func bare(name string) string {
	return strings.TrimPrefix(separators.Replace(strings.ToLower(name)), "jms")
}

// written gives a name as a selector must spell it.
func written(name string) string {
	if strings.TrimLeftFunc(name, continuesName) != "" {
		return `"` + clip(name) + `"`
	}
	return clip(name)
}

// hyphenatedName returns the text of a subtraction that looks like one name, as content-type does.
func hyphenatedName(text string, n *node) (name string, ok bool) {
	name = text[n.start:n.end]
	ok = n.op == opArithmetic && n.operands[0].op == opField && strings.TrimLeftFunc(name, continuesHyphenatedName) == ""
	return name, ok
}

func subtractionAdvice(name, meant string) string {
	return fmt.Sprintf("%s is read as a subtraction; for the property, write %s", clip(name), written(meant))
}
