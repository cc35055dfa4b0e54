package semantics

import "slices"

// declaredNames are the destinations that clients may use. Nil allows all.
type declaredNames struct {
	names    map[Destination]bool
	patterns []Destination
}

func newDeclaredNames(options Options) *declaredNames {
	if !options.DeclaredOnly {
		return nil
	}
	d := &declaredNames{names: map[Destination]bool{}}
	for _, declaration := range options.Declared {
		d.add(declaration.Destination)
		if _, topic, ok := declaration.subscription(); ok {
			d.add(topic)
		}
		d.add(options.Rules.PolicyFor(declaration.Destination).DeadLetterOf(declaration.Destination))
	}
	for _, rule := range options.Rules {
		d.add(rule.Policy.DeadLetter)
	}
	return d
}

func (d *declaredNames) add(name Destination) {
	d.names[name] = true
	if name.IsPattern() {
		d.patterns = append(d.patterns, name)
	}
}

func (d *declaredNames) check(name Destination) error {
	if d == nil || name.Kind.IsTemporary() || d.names[name] || slices.ContainsFunc(d.patterns, func(p Destination) bool { return p.Covers(name) }) {
		return nil
	}
	return errorOf(ErrNotFound, "%s is not declared, and auto_create is false", name)
}
