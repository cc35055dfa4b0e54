//go:build integration && linux

package differential

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// sight is a frame that a step saw.
type sight struct {
	step *line
	*frame
}

// outcome is what the clients saw of one side, up to the first step that went wrong.
type outcome struct {
	side string
	seen []sight
	err  error
}

func (o outcome) String() string {
	text := o.side + " saw:\n"
	for _, s := range o.seen {
		text += s.step.place + ": " + s.String() + "\n"
	}
	return text
}

// player plays one conversation against one server.
type player struct {
	broker, address string
	unique          string // what @ stands for
	patience        time.Duration
	clients         map[string]*client
	sent            map[string]time.Time // by body
	got             map[string]*frame    // by body, of any client
	normaliser      *normaliser
	receipts        int
	step            *line
	seen            []sight
}

func play(c *conversation, broker, side, address string, patience time.Duration) outcome {
	unique := "u" + strings.ToLower(rand.Text()[:10])
	p := &player{
		broker: broker, address: address, unique: unique, patience: patience, normaliser: newNormaliser(unique),
		clients: map[string]*client{}, sent: map[string]time.Time{}, got: map[string]*frame{},
	}
	defer p.hangUp()
	for _, p.step = range c.steps {
		if !p.step.appliesTo(broker, side) {
			continue
		}
		if err := p.do(p.expand(p.step.words)); err != nil {
			return outcome{side, p.seen, fmt.Errorf("%v: %w", p.step, err)}
		}
	}
	return outcome{side, p.seen, nil}
}

func (p *player) hangUp() {
	for _, c := range p.clients {
		c.socket.Close()
	}
}

func (p *player) see(f *frame) { p.seen = append(p.seen, sight{p.step, p.normaliser.normalise(f)}) }

var variable = regexp.MustCompile(`\{(now[+-]\d+|one-at-a-time|[\w-]+\.[\w-]+)\}`)

func (p *player) expand(words []string) []string {
	words = slices.Clone(words)
	for i, w := range words {
		words[i] = variable.ReplaceAllStringFunc(strings.ReplaceAll(w, "@", p.unique), p.valueOf)
	}
	return words
}

func (p *player) valueOf(variable string) string {
	name := strings.Trim(variable, "{}")
	if name == "one-at-a-time" {
		return brokers[p.broker].oneAtATime
	}
	if offset, err := strconv.ParseInt(strings.TrimPrefix(name, "now"), 10, 64); err == nil {
		value := strconv.FormatInt(time.Now().UnixMilli()+offset, 10)
		p.normaliser.name(value, variable)
		return value
	}
	if body, header, _ := strings.Cut(name, "."); p.got[body] != nil {
		return p.got[body].headers[header]
	}
	return variable
}

func (p *player) do(words []string) (err error) {
	switch words[0] {
	case "patience":
		p.patience, err = time.ParseDuration(words[1])
		return err
	case "wait":
		pause, err := time.ParseDuration(words[1])
		time.Sleep(pause)
		return err
	}
	name, verb, args := words[0], words[1], words[2:]
	if verb == "CONNECT" || verb == "STOMP" {
		return p.connect(name, verb, args)
	}
	if p.clients[name] == nil {
		if err := p.connect(name, "CONNECT", nil); err != nil {
			return err
		}
	}
	return p.act(p.clients[name], verb, args)
}
