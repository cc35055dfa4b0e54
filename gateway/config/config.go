// Package config reads bridge.yaml.
//
// It walks the YAML tree itself instead of decoding into structs, so that every
// mistake in a file is reported at once, each with its line, its key and a fix.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"jmsgate/semantics"
)

// DefaultFile is read from the working directory when no file is named.
const DefaultFile = "bridge.yaml"

// Config is what a gateway runs with. Every default is filled in.
type Config struct {
	// File is where the config came from, or empty for the defaults.
	File      string
	Listeners []Listener
	Backends  []Backend
	// DefaultBackend names the backend of destinations that no rule places.
	DefaultBackend string
	Declared       []semantics.Declaration
	// AutoCreate makes a destination on first use, declared or not.
	AutoCreate bool
	Rules      []Rule
	Limits     semantics.Limits
}

// Default is the config that an empty file gives.
func Default() *Config {
	return &Config{
		Listeners:      []Listener{defaultListener()},
		Backends:       []Backend{{Name: defaultBackendName, Type: Embedded, Dir: defaultDir}},
		DefaultBackend: defaultBackendName,
		AutoCreate:     true,
		Limits:         semantics.DefaultLimits(),
	}
}

// Load reads a config file. With an empty path it reads DefaultFile if there is
// one, and otherwise returns the defaults.
func Load(path string) (*Config, error) {
	optional := path == ""
	if optional {
		path = DefaultFile
	}
	content, err := os.ReadFile(path)
	if optional && errors.Is(err, fs.ErrNotExist) {
		return Default(), nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w", err)
	}
	return Parse(path, content)
}

// Parse reads the content of a config file. Its error is a Problems.
func Parse(file string, content []byte) (*Config, error) {
	report := &report{file: file}
	cfg := Default()
	cfg.File = file
	if root := parseDocument(content, report); root != nil {
		cfg.read(newValue(root, "", report))
	}
	if err := report.err(); err != nil {
		return nil, err
	}
	return cfg, nil
}

var topKeys = keys{
	known:   []string{"listeners", "backends", "default_backend", "declare", "auto_create", "destinations", "limits"},
	missing: []string{"bridges", "users", "allow_anonymous", "fleet"},
}

func (c *Config) read(root value) {
	top := root.mapping(topKeys)
	top.with("listeners", c.readListeners)
	// Backends come before all that names one, whatever the order in the file.
	top.with("backends", c.readBackends)
	top.with("default_backend", func(v value) { c.DefaultBackend = c.backendNamedBy(v) })
	top.with("declare", c.readDeclarations)
	set(top, "auto_create", &c.AutoCreate, parseBool)
	top.with("destinations", c.readRules)
	top.with("limits", c.readLimits)
}
