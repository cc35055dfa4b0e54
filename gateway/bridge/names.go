package bridge

import (
	"fmt"
	"slices"
	"strings"

	"jmsgate/semantics"
)

// nameMap fills the wildcards of a target with the words that those of the source matched.
type nameMap struct {
	from, to []string
	kind     semantics.Kind
	// last is the target of the source named lastName or, if fixed, of every source.
	last     semantics.Destination
	lastName string
	fixed    bool
}

func newNameMap(from, to semantics.Destination) nameMap {
	return nameMap{from: strings.Split(from.Name, "."), to: strings.Split(to.Name, "."), kind: to.Kind, last: to, fixed: !to.IsPattern()}
}

// CheckWildcards says why a target's wildcards cannot be filled from a source's.
func CheckWildcards(from, to semantics.Destination) error {
	wildcards := func(d semantics.Destination) []string {
		return slices.DeleteFunc(strings.Split(d.Name, "."), func(word string) bool { return !semantics.IsWildcard(word) })
	}
	if to.IsPattern() && !slices.Equal(wildcards(from), wildcards(to)) {
		return fmt.Errorf("its wildcards must be those of %s, in the same order, or none", from)
	}
	return nil
}

func (n *nameMap) targetOf(source []byte) (semantics.Destination, error) {
	if n.fixed || n.lastName != "" && n.lastName == string(source) {
		return n.last, nil
	}
	words := strings.Split(string(source), ".")
	var matched [][]string
	for i, word := range n.from {
		switch at := min(i, len(words)); word {
		case "*":
			matched = append(matched, words[at:min(at+1, len(words))])
		case ">":
			matched = append(matched, words[at:])
		}
	}
	var name []string
	for _, word := range n.to {
		if semantics.IsWildcard(word) {
			name, matched = append(name, matched[0]...), matched[1:]
		} else {
			name = append(name, word)
		}
	}
	to, err := semantics.NewDestination(n.kind, strings.Join(name, "."))
	if err == nil {
		n.last, n.lastName = to, string(source)
	}
	return to, err
}
