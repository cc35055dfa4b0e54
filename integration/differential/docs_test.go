//go:build integration && linux

package differential

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"jmsgate/gateway/config"
)

func TestTheDocsListTheDeliberateDifferences(t *testing.T) {
	common, conversations := readScripts(t)
	for broker, about := range brokers {
		played, documented := deliberate(broker, common, conversations), rowsOfDifferences(t, about.page)
		for _, name := range slices.Sorted(maps.Keys(played)) {
			if !slices.Contains(documented, name) {
				t.Errorf("%s has no row %q for %s", about.page, name, played[name].place)
			}
		}
		for _, name := range documented {
			if played[name] == nil {
				t.Errorf("%s has the row %q, which no script shows", about.page, name)
			}
		}
	}
}

var exampleConfig = regexp.MustCompile("(?s)```yaml\n(.*?)```")

func TestTheDocsConfigsAreValid(t *testing.T) {
	t.Setenv("SHOP_PASSWORD", "secret")
	for _, about := range brokers {
		if _, err := config.Parse(about.page, []byte(exampleConfig.FindStringSubmatch(readPage(t, about.page))[1])); err != nil {
			t.Error(err)
		}
	}
}

// TestClientsSeeTheSame proves each side's lines. They show a difference only if they are not the same.
func TestEachListedDifferenceIsOne(t *testing.T) {
	_, conversations := readScripts(t)
	for broker := range brokers {
		for _, c := range conversations {
			for name, l := range deliberate(broker, nil, []*conversation{c}) {
				real := c.linesOf(name, broker, realBroker)
				if !slices.Contains(c.rules, l) && real == c.linesOf(name, broker, withDialect) && real == c.linesOf(name, broker, noDialect) {
					t.Errorf("%s: %s and jmsgate do the same under %q", l.place, broker, name)
				}
			}
		}
	}
}

func (c *conversation) linesOf(difference, broker, side string) (text string) {
	for _, l := range c.steps {
		if l.difference == difference && l.appliesTo(broker, side) {
			text += strings.Join(l.words, " ") + "\n"
		}
	}
	return text
}

// deliberate returns a line of each difference from a broker, by the difference's name.
func deliberate(broker string, common []*line, conversations []*conversation) map[string]*line {
	lines := slices.Clone(common)
	for _, c := range conversations {
		if c.concerns(broker) {
			lines = slices.Concat(lines, c.rules, c.steps)
		}
	}
	named := map[string]*line{}
	for _, l := range lines {
		if l.difference != "" && l.concerns(broker) {
			named[l.difference] = l
		}
	}
	return named
}

var boldFirstCell = regexp.MustCompile(`(?m)^\| \*\*(.+?)\*\* \|`)

func rowsOfDifferences(t *testing.T, page string) (names []string) {
	for _, row := range boldFirstCell.FindAllStringSubmatch(readPage(t, page), -1) {
		names = append(names, row[1])
	}
	return names
}

func readPage(t *testing.T, page string) string {
	text, err := os.ReadFile(filepath.Join("..", "..", "docs", page))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
