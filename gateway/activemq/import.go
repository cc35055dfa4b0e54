// Package activemq turns the activemq.xml of ActiveMQ Classic into a bridge.yaml.
package activemq

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/magiconair/properties"
	"gopkg.in/yaml.v3"
)

// document is bridge.yaml.
type document struct {
	Listeners      []listener        `yaml:"listeners,omitempty"`
	Users          []user            `yaml:"users,omitempty"`
	AllowAnonymous bool              `yaml:"allow_anonymous,omitempty"`
	Declare        []string          `yaml:"declare,omitempty"`
	Destinations   []rule            `yaml:"destinations"`
	Bridges        []forward         `yaml:"bridges,omitempty"`
	Limits         map[string]string `yaml:"limits,omitempty"`
}

type note struct {
	line int
	text string
}

type importer struct {
	document
	folder       string
	broker       *element
	placeholders *properties.Properties
	notes        []note
	// guarded says that Classic keeps out clients whom the result would let in.
	guarded bool
}

// Import returns a bridge.yaml, which ends with a comment for each of so many things that
// it does not carry over. It also reads the properties files beside the one at path.
func Import(path string) (config []byte, omissions int, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, 0, err
	}
	root, err := parseXML(bytes.NewReader(content))
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", path, err)
	}
	brokers := root.find("broker")
	if len(brokers) != 1 {
		return nil, 0, fmt.Errorf("%s has %d <broker> elements; the activemq.xml of ActiveMQ Classic has one", path, len(brokers))
	}
	im := &importer{folder: filepath.Dir(path), broker: brokers[0]}
	im.readPlaceholders(root)
	if err := im.readUsers(); err != nil {
		return nil, 0, err
	}
	im.readRights()
	im.readListeners()
	im.readDestinations()
	im.readRules()
	im.readForwarding()
	im.readStore()
	root.leftovers(func(line int, text string) { im.notes = append(im.notes, note{line, text + " has no counterpart"}) })
	config, err = im.write(filepath.Base(path))
	return config, len(im.notes), err
}

func (im *importer) note(e *element, format string, args ...any) {
	im.notes = append(im.notes, note{e.line, fmt.Sprintf(format, args...)})
}

func (im *importer) readStore() {
	for _, name := range []string{"brokerName", "dataDirectory", "schedulerSupport"} {
		im.broker.take(name)
	}
	for _, e := range im.broker.children {
		if e.name == "persistenceAdapter" {
			e.whole = true
			im.note(e, "the stored messages stay with ActiveMQ; a bridge moves them (docs/moving-live.md)")
		}
	}
}

func (im *importer) write(source string) ([]byte, error) {
	out := bytes.NewBufferString("# Imported from " + strconv.Quote(source) + ". Messages are kept in ./data unless you add backends.\n")
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := cmp.Or(encoder.Encode(im.document), encoder.Close()); err != nil {
		return nil, err
	}
	slices.SortStableFunc(im.notes, func(a, b note) int { return a.line - b.line })
	out.WriteString("\n# Not carried over, or not exactly:\n")
	for _, n := range im.notes {
		quoted := strconv.Quote(n.text) // so that a name cannot end the comment
		fmt.Fprintf(out, "# - line %d: %s\n", n.line, strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`))
	}
	return out.Bytes(), nil
}
