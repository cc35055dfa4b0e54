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

	"jmsgate/gateway/bridge"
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
	Bridges    []bridge.Spec
	Limits     semantics.Limits
	// Users may log in. With none, any login is accepted.
	Users []User
	// AllowAnonymous lets a gateway without users listen beyond loopback.
	AllowAnonymous bool
	// Fleet is nil for a gateway that runs alone.
	Fleet *Fleet
}

// Default is the config that an empty file gives.
func Default() *Config {
	return &Config{
		Listeners:      defaultListeners(),
		Backends:       []Backend{{Name: defaultBackendName, Type: Embedded, Dir: defaultDir}},
		DefaultBackend: defaultBackendName,
		AutoCreate:     true,
		Limits:         semantics.DefaultLimits(),
	}
}

// Load reads a config file. With an empty path it reads DefaultFile if there is
// one, and otherwise returns the defaults.
func Load(path string) (*Config, error) { return load(path, (*Config).read) }

// LoadListeners is Load for a program that only wants to find the gateway. It
// needs none of the variables and files that the rest of the config names.
func LoadListeners(path string) ([]Listener, error) {
	cfg, err := load(path, func(c *Config, root value) {
		c.AllowAnonymous = true // whether they may be where they are is the gateway's concern
		root.mapping(topKeys).with("listeners", func(v value) { c.readListeners(v, func(*Listener, value, mapping) {}) })
	})
	if err != nil {
		return nil, err
	}
	return cfg.Listeners, nil
}

func load(path string, read func(*Config, value)) (*Config, error) {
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
	return parseWith(path, content, read)
}

// Parse reads the content of a config file. Its error is a Problems.
func Parse(file string, content []byte) (*Config, error) {
	return parseWith(file, content, (*Config).read)
}

func parseWith(file string, content []byte, read func(*Config, value)) (*Config, error) {
	report := &report{file: file}
	cfg := Default()
	cfg.File = file
	if root := parseDocument(content, report); root != nil {
		read(cfg, newValue(root, "", report))
	}
	if err := report.err(); err != nil {
		return nil, err
	}
	return cfg, nil
}

var topKeys = keys{
	known: []string{
		"listeners", "backends", "default_backend", "declare", "auto_create", "destinations",
		"bridges", "users", "allow_anonymous", "limits", "fleet",
	},
	secret: []string{"users"},
}

// read takes each key after those that it depends on, whatever the order in the file.
func (c *Config) read(root value) {
	top := root.mapping(topKeys)
	top.with("users", c.readUsers)
	top.with("allow_anonymous", c.readAllowAnonymous)
	// The default listeners are no bar to a bridge: --listen may move them, since the old broker has their ports.
	var stated []Listener
	top.with("listeners", func(v value) {
		c.readListeners(v, (*Listener).readSettings)
		stated = c.Listeners
	})
	top.with("backends", c.readBackends)
	c.readDefaultBackend(top)
	top.with("declare", c.readDeclarations)
	set(top, "auto_create", &c.AutoCreate, parseBool)
	top.with("destinations", c.readRules)
	top.with("bridges", func(v value) { c.readBridges(v, stated) })
	top.with("limits", c.readLimits)
	top.with("fleet", c.readFleet)
}
