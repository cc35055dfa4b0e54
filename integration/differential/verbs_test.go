//go:build integration && linux

package differential

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (p *player) act(c *client, verb string, args []string) error {
	switch verb {
	case "gets":
		return p.gets(c, args, false)
	case "gets-unordered":
		return p.gets(c, args, true)
	case "waited":
		return p.waited(c, args[0], args[1])
	case "sees":
		return p.expect(c, args[0], anyFrame)
	case "drops":
		return c.socket.Close()
	case "writes":
		_, err := c.socket.Write([]byte(args[0]))
		return err
	case "SEND":
		return p.send(c, args[0], strings.Split(args[1], "|"), args[2:])
	case "SUBSCRIBE":
		return p.request(c, verb, "", []string{"destination:" + args[0], "id:1"}, args[1:])
	case "ACK", "NACK":
		if c.got[args[0]] == nil {
			return fmt.Errorf("the client has no message %q", args[0])
		}
		return p.request(c, verb, "", c.ackHeaders(c.got[args[0]]), args[1:])
	}
	return p.request(c, verb, "", nil, args)
}

func (p *player) connect(name, command string, args []string) error {
	if old := p.clients[name]; old != nil {
		old.socket.Close()
	}
	c, err := dial(p.address)
	if err != nil {
		return err
	}
	p.clients[name] = c
	args, outcome := cutOutcome(args, "CONNECTED")
	if err := c.write(command, override([]string{"accept-version:1.2"}, args), ""); err != nil {
		return err
	}
	err = p.expect(c, outcome, anyFrame)
	if err == nil {
		c.version = p.seen[len(p.seen)-1].headers["version"]
	}
	return err
}

func (p *player) send(c *client, destination string, bodies, args []string) error {
	for _, body := range bodies {
		p.sent[body] = time.Now()
		if err := p.request(c, "SEND", body, []string{"destination:" + destination}, args); err != nil {
			return err
		}
	}
	return nil
}

// request writes a frame, and waits for its receipt unless the script removes that header.
func (p *player) request(c *client, command, body string, headers, args []string) error {
	args, outcome := cutOutcome(args, "RECEIPT")
	p.receipts++
	receipt := "r" + strconv.Itoa(p.receipts)
	p.normaliser.name(receipt, "<receipt>")
	if err := c.write(command, override(append(headers, "receipt:"+receipt), args), body); err != nil {
		return err
	}
	if outcome == "RECEIPT" && slices.Contains(args, "-receipt") {
		return nil
	}
	return p.expect(c, outcome, func(f *frame) bool { return f.command == "RECEIPT" && f.headers["receipt-id"] == receipt })
}

func anyFrame(*frame) bool { return true }

func (p *player) expect(c *client, command string, wanted func(*frame) bool) error {
	f, err := c.await(p.patience, wanted)
	if err != nil {
		return err
	}
	if f.command != command {
		return fmt.Errorf("got %.400s", f)
	}
	p.see(f)
	return nil
}

// gets takes the client's next messages, which must have these bodies.
func (p *player) gets(c *client, bodies []string, unordered bool) error {
	var messages []*frame
	var got []string
	for range bodies {
		f, err := c.await(p.patience, func(f *frame) bool { return f.command == "MESSAGE" })
		if err != nil {
			return fmt.Errorf("got %q, then %w", got, err)
		}
		if f.command != "MESSAGE" {
			return fmt.Errorf("got %q, then %.400s", got, f)
		}
		messages, got = append(messages, f), append(got, f.body)
		c.got[f.body], p.got[f.body] = f, f
	}
	if unordered {
		key := func(f *frame) string { return f.body + f.headers["subscription"] + f.headers["destination"] }
		slices.SortStableFunc(messages, func(a, b *frame) int { return strings.Compare(key(a), key(b)) })
		slices.Sort(got)
		slices.Sort(bodies)
	}
	for _, f := range messages {
		p.see(f)
	}
	if !slices.Equal(got, bodies) {
		return fmt.Errorf("got %q", got)
	}
	return nil
}

func (p *player) waited(c *client, body, duration string) error {
	least, err := time.ParseDuration(duration)
	if err != nil {
		return err
	}
	if took := c.got[body].arrived.Sub(p.sent[body]); took < least {
		return fmt.Errorf("it came after %v", took)
	}
	return nil
}

// cutOutcome takes "-> FRAME" off the end.
func cutOutcome(args []string, usual string) ([]string, string) {
	if i := slices.Index(args, "->"); i >= 0 {
		return args[:i], args[i+1]
	}
	return args, usual
}

// override lets "name:value" replace a default header, and "-name" remove it.
func override(defaults, args []string) []string {
	for _, arg := range args {
		name, _, _ := strings.Cut(strings.TrimPrefix(arg, "-"), ":")
		defaults = slices.DeleteFunc(defaults, func(h string) bool { return strings.HasPrefix(h, name+":") })
	}
	return append(defaults, slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg[0] == '-' })...)
}
