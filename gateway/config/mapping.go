package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

var plainKey = regexp.MustCompile(`^[\w-]{1,80}$`)

// keys says what a mapping may hold.
type keys struct {
	known []string
	// secret are those of the known keys whose values are, or may hold, a password.
	secret []string
}

// entry is a key of a mapping, and its value.
type entry struct {
	name  string
	key   value
	value value
}

// entries returns the pairs of a mapping in order, then those it merges in with <<.
func (v value) entries() []entry {
	var all []entry
	seen := map[string]bool{}
	visited := map[*yaml.Node]bool{} // a mapping can merge itself
	for pending := []value{v}; len(pending) > 0; pending = pending[1:] {
		next := pending[0]
		if visited[next.node] {
			continue
		}
		visited[next.node] = true
		own, merged := next.ownEntries()
		pending = append(pending, merged...)
		for _, e := range own {
			if !seen[e.name] {
				seen[e.name] = true
				all = append(all, e)
			}
		}
	}
	return all
}

func (v value) ownEntries() (own []entry, merged []value) {
	if !v.isMapping() {
		if !isNull(v.node) {
			v.reject(`expected keys and values, each as "key: value"`)
		}
		return nil, nil
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(v.node.Content, 2) {
		e := v.entryOf(pair[0], pair[1])
		switch first, repeated := lines[e.name]; {
		case repeated:
			e.key.fail("this key is already on line %d; keep only one", first)
		case e.key.node.Tag == "!!merge":
			merged = append(merged, v.mergedBy(pair[1])...)
		default:
			lines[e.name] = e.key.line
			own = append(own, e)
		}
	}
	return own, merged
}

func (v value) entryOf(key, content *yaml.Node) entry {
	e := entry{key.Value, v.child(key, v.pathTo(key.Value)), v.child(content, v.pathTo(key.Value))}
	// Inside { }, a comma in a password, or no space after its colon, makes a key of it.
	if v.secret && (isNull(content) || !plainKey.MatchString(key.Value)) {
		e.key.path = v.pathTo(hidden)
	}
	return e
}

func (v value) pathTo(key string) string {
	if !plainKey.MatchString(key) {
		key = fmt.Sprintf("%+.80q", withoutLogin(key)) // shows what the eye misses, such as a no-break space
	}
	return strings.TrimPrefix(v.path+"."+key, ".")
}

func (v value) mergedBy(node *yaml.Node) []value {
	source := v.child(node, v.path)
	if !source.isList() {
		return []value{source}
	}
	sources := source.list()
	for i := range sources {
		sources[i].path = v.path
	}
	return sources
}

// mapping holds the values of known keys.
type mapping map[string]value

func (v value) mapping(allowed keys) mapping { return allowed.pick(v.entries()) }

// pick reports every entry that is not allowed, and returns the others.
func (k keys) pick(entries []entry) mapping {
	m := mapping{}
	for _, e := range entries {
		switch {
		case slices.Contains(k.known, e.name):
			e.value.secret = slices.Contains(k.secret, e.name)
			m[e.name] = e.value
		case e.key.path != e.value.path:
			e.key.fail("unknown key, not shown since it may be part of a password; put a space after each colon, and quotes around a value with a comma")
		default:
			e.key.fail("unknown key; %s", suggest(e.name, k.known))
		}
	}
	return m
}

func (m mapping) has(key string) bool {
	_, ok := m[key]
	return ok
}

// with calls read if the key is there.
func (m mapping) with(key string, read func(value)) {
	if v, ok := m[key]; ok {
		read(v)
	}
}

// set stores the value of a key, and reports whether it was there and valid.
func set[T any](m mapping, key string, target *T, convert parser[T]) bool {
	v, ok := m[key]
	if !ok {
		return false
	}
	result, ok := parse(v, convert)
	if ok {
		*target = result
	}
	return ok
}

// listOf returns the valid items of a key that may have one value or a list.
func listOf[T any](m mapping, key string, convert parser[T]) (results []T) {
	v, ok := m[key]
	if !ok || v.isList() && len(v.node.Content) == 0 {
		return nil
	}
	for _, item := range v.oneOrList() {
		if result, ok := parse(item, convert); ok {
			results = append(results, result)
		}
	}
	return results
}

// require reports a key that the mapping m, read from v, should have had.
func (v value) require(m mapping, key, example string) {
	if _, ok := m[key]; !ok && (v.isMapping() || isNull(v.node)) {
		v.fail("%s is missing; add it, as in %s: %s", key, key, example)
	}
}
