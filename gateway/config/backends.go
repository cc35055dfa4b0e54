package config

import (
	"crypto/tls"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The types of backend.
const (
	Embedded = "embedded"
	Kafka    = "kafka"
	RabbitMQ = "rabbitmq"
)

const (
	defaultBackendName = "local"
	defaultDir         = "./data"
)

// backendReaders read the keys of each type. v is the backend as a whole.
var backendReaders = map[string]func(b *Backend, v value, fields []entry){
	Embedded: (*Backend).readEmbedded,
	Kafka:    (*Backend).readKafka,
	RabbitMQ: (*Backend).readRabbitMQ,
}

// Backend is a place that holds messages. Only the fields of its type are set.
type Backend struct {
	Name string
	Type string

	// Dir is the folder of an embedded backend, relative to the working directory.
	Dir string

	// Brokers are Kafka's, each as host:port.
	Brokers []string
	SASL    SASL
	// Partitions and ReplicationFactor are 0 unless the file sets them.
	Partitions        int
	ReplicationFactor int

	// URLs are RabbitMQ's nodes, to be tried in turn.
	URLs     []Secret
	Exchange string

	// TLS is nil unless the file asks for it. It and the rest are for both brokers.
	TLS         *tls.Config
	Prefix      string
	Create      bool
	SendTimeout time.Duration
}

// Places says where the backend is: a folder, or the addresses of its nodes. It has no secret.
func (b Backend) Places() []string {
	switch b.Type {
	case Kafka:
		return b.Brokers
	case RabbitMQ:
		return nodesOf(b.URLs)
	}
	if dir, err := filepath.Abs(b.Dir); err == nil {
		return []string{dir}
	}
	return []string{b.Dir}
}

// overlaps reports whether two backends would take each other's data for their own.
func (b Backend) overlaps(other Backend) bool {
	shared := func(place string) bool { return slices.Contains(other.Places(), place) }
	return b.Type == other.Type && b.Prefix == other.Prefix && slices.ContainsFunc(b.Places(), shared)
}

// SetDataDir moves the first embedded backend, if there is one, to another folder.
func (c *Config) SetDataDir(dir string) {
	if i := slices.IndexFunc(c.Backends, func(b Backend) bool { return b.Type == Embedded }); i >= 0 {
		c.Backends[i].Dir = dir
	}
}

func (c *Config) readBackends(v value) {
	entries := v.entries()
	if len(entries) == 0 {
		return
	}
	c.Backends, c.DefaultBackend = nil, entries[0].name
	for _, e := range entries {
		backend := readBackend(e)
		if i := slices.IndexFunc(c.Backends, backend.overlaps); i >= 0 && backend.Type != "" {
			e.key.fail("backend %q keeps its data in the same place; remove one, or give it a dir or prefix of its own", c.Backends[i].Name)
		}
		// One that is at fault is kept too, or each rule that names it would be blamed.
		c.Backends = append(c.Backends, backend)
	}
}

func (c *Config) readDefaultBackend(top mapping) {
	if v, ok := top["default_backend"]; ok {
		c.DefaultBackend = c.backendNamedBy(v)
	} else if len(c.Backends) > 1 {
		top["backends"].fail("there are several, so name the one for destinations that no rule places, as in default_backend: %s",
			withoutLogin(c.DefaultBackend))
	}
}

func readBackend(e entry) Backend {
	backend, v := Backend{Name: e.name}, e.value.concealed()
	if !v.isMapping() {
		v.reject("expected a backend under its name, such as local: {type: embedded, dir: ./data}")
		return backend
	}
	// The type decides which other keys there are, so without it they are not judged.
	fields := v.entries()
	i := slices.IndexFunc(fields, func(field entry) bool { return field.name == "type" })
	if i < 0 {
		e.key.fail("type is missing; add type: %s, %s or %s", Embedded, Kafka, RabbitMQ)
		return backend
	}
	if set(keys{known: []string{"type"}}.pick(fields[i:i+1]), "type", &backend.Type, parseBackendType) {
		backendReaders[backend.Type](&backend, v, fields)
	}
	return backend
}

func parseBackendType(text string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(text))
	if backendReaders[name] == nil {
		return "", fmt.Errorf("unknown type; %s", suggest(name, slices.Sorted(maps.Keys(backendReaders))))
	}
	return name, nil
}

func (b *Backend) readEmbedded(_ value, fields []entry) {
	b.Dir = defaultDir
	set(keys{known: []string{"type", "dir"}}.pick(fields), "dir", &b.Dir, parsePath)
}

func parsePath(text string) (string, error) {
	if strings.HasPrefix(text, "~/") {
		return "", fmt.Errorf("only a shell expands ~; write ${HOME}%s", text[1:])
	}
	return parseNonEmpty(text)
}

// backendNamed returns the zero Backend if none has the name.
func (c *Config) backendNamed(name string) Backend {
	if i := slices.IndexFunc(c.Backends, func(b Backend) bool { return b.Name == name }); i >= 0 {
		return c.Backends[i]
	}
	return Backend{}
}

// backendNamedBy returns the name in v, and reports it if no backend has it.
func (c *Config) backendNamedBy(v value) string {
	names := make([]string, len(c.Backends))
	for i, backend := range c.Backends {
		names[i] = withoutLogin(backend.Name)
	}
	name, ok := v.text()
	if ok && !slices.Contains(names, name) {
		v.reject("no backend has this name; %s", suggest(name, names))
	}
	return name
}
