//go:build integration && linux

package differential

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A side is who answers a conversation.
const (
	realBroker  = "broker"
	withDialect = "dialect" // jmsgate with the broker's dialect
	noDialect   = "plain"   // jmsgate with none
	anyGateway  = "jmsgate"
)

// script is a file of testdata, whose form testdata/README.md gives.
type script struct {
	preamble      conversation // the lines before the first conversation
	conversations []*conversation
}

type conversation struct {
	name         string
	brokers      []string
	needsDialect []string // brokers that truly conflict with the default
	steps        []*line
	rules        []*line // "header NAME BROKER'S JMSGATE'S"
}

func (c *conversation) concerns(broker string) bool {
	return len(c.brokers) == 0 || slices.Contains(c.brokers, broker)
}

type line struct {
	place      string
	brokers    []string // none means all
	side       string   // empty means all
	difference string   // the deliberate one that the line belongs to
	words      []string
}

func (l *line) concerns(broker string) bool {
	return len(l.brokers) == 0 || slices.Contains(l.brokers, broker)
}

func (l *line) appliesTo(broker, side string) bool {
	return l.concerns(broker) && (l.side == "" || l.side == side || l.side == anyGateway && side != realBroker)
}

func (l *line) String() string { return l.place + ": " + strings.Join(l.words, " ") }

type parser struct {
	script
	current *conversation
	differs line // the block that indented lines belong to
}

func readScript(path string) (*script, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p := &parser{}
	p.current = &p.preamble
	for i, text := range strings.Split(string(text), "\n") {
		place := fmt.Sprintf("%s:%d", path, i+1)
		if err := p.add(place, text); err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
	}
	return &p.script, nil
}

func (p *parser) add(place, text string) error {
	if name, starts := strings.CutPrefix(text, "== "); starts {
		p.current, p.differs = &conversation{name: name}, line{}
		p.conversations = append(p.conversations, p.current)
		return nil
	}
	if text == "" || strings.HasPrefix(strings.TrimSpace(text), "#") {
		return nil
	}
	words, err := splitWords(text)
	if err != nil {
		return err
	}
	l := line{}
	if strings.HasPrefix(text, " ") {
		l = p.differs
	}
	l.place = place
	if l.words, err = l.takeGuards(words); err != nil {
		return err
	}
	return p.file(&l)
}

func (p *parser) file(l *line) error {
	switch verb := l.words[0]; {
	case verb == "on":
		p.current.brokers = l.words[1:]
		return checkBrokers(p.current.brokers)
	case verb == "needs-dialect":
		p.current.needsDialect = l.words[1:]
		return checkBrokers(p.current.needsDialect)
	case verb == "differs":
		p.differs = line{difference: l.words[1], brokers: l.words[2:]}
		return checkBrokers(p.differs.brokers)
	case (verb == "header" || l.side != "") != (l.difference != ""):
		return errors.New("a line under differs, and no other, must name a side or a header")
	case verb == "header" && len(l.words) != 4:
		return errors.New("header takes a name, the broker's value and jmsgate's")
	case verb == "header":
		p.current.rules = append(p.current.rules, l)
	default:
		p.current.steps = append(p.current.steps, l)
	}
	return nil
}

// takeGuards applies the leading words that end in a colon, and returns the rest.
func (l *line) takeGuards(words []string) ([]string, error) {
	for ; len(words) > 0 && strings.HasSuffix(words[0], ":"); words = words[1:] {
		switch guard := strings.TrimSuffix(words[0], ":"); guard {
		case realBroker, withDialect, noDialect, anyGateway:
			l.side = guard
		default:
			l.brokers = strings.Split(guard, ",")
		}
	}
	if len(words) < 2 {
		return nil, errors.New("the line is cut short")
	}
	return words, checkBrokers(l.brokers)
}

func checkBrokers(names []string) error {
	for _, name := range names {
		if _, known := brokers[name]; !known {
			return fmt.Errorf("there is no broker %q", name)
		}
	}
	return nil
}

var word = regexp.MustCompile("\"(?:\\\\.|[^\"\\\\])*\"|`[^`]*`|\\S+")

// splitWords cuts at spaces, but for those in a quoted Go string.
func splitWords(text string) (words []string, err error) {
	words = word.FindAllString(text, -1)
	for i, w := range words {
		if w[0] != '"' && w[0] != '`' {
			continue
		}
		if words[i], err = strconv.Unquote(w); err != nil {
			return nil, fmt.Errorf("%s: %w", w, err)
		}
	}
	return words, nil
}
