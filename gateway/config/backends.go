package config

import (
	"fmt"
	"slices"
	"strings"
)

// Embedded is the type of the backend that keeps messages in a local folder.
const Embedded = "embedded"

const (
	defaultBackendName = "local"
	defaultDir         = "./data"
)

var (
	missingBackendTypes = []string{"kafka", "rabbitmq"}
	embeddedKeys        = keys{known: []string{"type", "dir"}}
)

// Backend is a place that holds messages.
type Backend struct {
	Name string
	Type string
	// Dir is the folder of an embedded backend, relative to the working directory.
	Dir string
}

// SetDataDir moves the embedded backend to another folder.
func (c *Config) SetDataDir(dir string) {
	for i := range c.Backends {
		if c.Backends[i].Type == Embedded {
			c.Backends[i].Dir = dir
		}
	}
}

func (c *Config) readBackends(v value) {
	entries := v.entries()
	if len(entries) == 0 {
		return
	}
	c.Backends, c.DefaultBackend = nil, entries[0].name
	usable := ""
	for _, e := range entries {
		backend, ok := readBackend(e)
		// One that is at fault is kept too, or each rule that names it would be blamed.
		c.Backends = append(c.Backends, backend)
		switch {
		case ok && usable != "":
			e.key.fail("a second backend is %s; remove this one or %q", notInThisRelease, usable)
		case ok:
			usable = e.name
		}
	}
}

func readBackend(e entry) (Backend, bool) {
	backend := Backend{Name: e.name, Dir: defaultDir}
	if !e.value.isMapping() {
		e.value.reject("expected a backend under its name, such as local: {type: embedded, dir: ./data}")
		return backend, false
	}
	// The type decides which other keys there are, so without it they are not judged.
	fields := e.value.entries()
	i := slices.IndexFunc(fields, func(field entry) bool { return field.name == "type" })
	if i < 0 {
		e.key.fail("type is missing; add type: %s", Embedded)
		return backend, false
	}
	var ok bool
	if backend.Type, ok = parse(fields[i].value, parseBackendType); ok {
		set(embeddedKeys.pick(fields), "dir", &backend.Dir, parseDir)
	}
	return backend, ok
}

func parseBackendType(text string) (string, error) {
	switch name := strings.ToLower(strings.TrimSpace(text)); {
	case name == Embedded:
		return name, nil
	case slices.Contains(missingBackendTypes, name):
		return "", fmt.Errorf("this backend is %s; use %s", notInThisRelease, Embedded)
	}
	return "", fmt.Errorf("unknown type; use %s", Embedded)
}

func parseDir(text string) (string, error) {
	if strings.HasPrefix(text, "~/") {
		return "", fmt.Errorf("only a shell expands ~; write ${HOME}%s", text[1:])
	}
	return parseNonEmpty(text)
}

// backendNamedBy returns the name in v, and reports it if no backend has it.
func (c *Config) backendNamedBy(v value) string {
	names := make([]string, len(c.Backends))
	for i, backend := range c.Backends {
		names[i] = backend.Name
	}
	name, ok := v.text()
	if ok && !slices.Contains(names, name) {
		v.reject("no backend has this name; %s", suggest(name, names))
	}
	return name
}
