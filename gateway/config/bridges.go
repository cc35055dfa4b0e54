package config

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"jmsgate/gateway/bridge"
	"jmsgate/semantics"
)

var (
	bridgeKeys = keys{known: []string{"name", "from", "to", "selector", "set", "drop"}}
	remoteKeys = keys{known: []string{"url", "destination", "tls", "client_id", "subscription"}, secret: []string{"url"}}
	bridgeName = regexp.MustCompile(`^[\pL\pN_.-]{1,100}$`)
)

// readBridges follows the declarations and the rules, and adds to the former.
func (c *Config) readBridges(v value, own []Listener) {
	var whole []bridge.Spec
	for _, item := range v.list() {
		spec, ok := c.readBridge(item, own)
		if c.Bridges = append(c.Bridges, spec); ok {
			whole = append(whole, spec)
		}
	}
	if names := bridge.PlainCycle(whole); len(names) > 0 {
		v.fail("messages would go round in a cycle through %s, since each to matches a from; change one, or give it a selector", strings.Join(names, ", "))
	}
	for _, spec := range whole {
		for _, d := range spec.Declarations(c.BrokerRules()) {
			if d.Subscription != "" {
				d.Owner = "bridge " + spec.Name
			}
			if !slices.Contains(c.Declared, d) {
				c.Declared = append(c.Declared, d)
			}
		}
	}
}

func (c *Config) readBridge(v value, own []Listener) (spec bridge.Spec, ok bool) {
	fields := v.mapping(bridgeKeys)
	v.require(fields, "name", "audit")
	v.require(fields, "from", "/queue/orders.done")
	v.require(fields, "to", "/topic/audit.orders")
	if set(fields, "name", &spec.Name, parseBridgeName) {
		c.checkBridgeName(fields["name"], spec.Name)
	}
	set(fields, "selector", &spec.Selector, parseSelector)
	spec.Edits = listOf(fields, "drop", bridge.DropHeader)
	fields.with("set", func(headers value) {
		for _, e := range headers.entries() {
			edit, _ := parse(e.value, func(text string) (bridge.Edit, error) { return bridge.SetHeader(e.name, text) })
			spec.Edits = append(spec.Edits, edit)
		}
	})
	var hasFrom, hasTo bool
	fields.with("from", func(end value) { spec.From, hasFrom = readEnd(end, own) })
	fields.with("to", func(end value) { spec.To, hasTo = readEnd(end, own) })
	if !hasFrom || !hasTo {
		return spec, false
	}
	if spec.To.ClientID != "" || spec.To.Subscription != "" {
		fields["to"].fail("client_id and subscription are for the topic of a from; remove them")
	}
	if from := spec.From; from.Subscription != "" && from.Destination.Kind != semantics.Topic {
		fields["from"].fail("only a /topic/ has a subscription; remove it")
	}
	if err := bridge.CheckWildcards(spec.From.Destination, spec.To.Destination); err != nil {
		fields["to"].fail("%v", err)
	}
	return spec, true
}

func (c *Config) checkBridgeName(v value, name string) {
	if slices.ContainsFunc(c.Bridges, func(other bridge.Spec) bool { return other.Name == name }) {
		v.reject("an earlier bridge has this name; rename one")
	}
	if slices.ContainsFunc(c.Declared, func(d semantics.Declaration) bool { return d.Subscription == bridge.SubscriptionPrefix+name }) {
		v.reject("the subscription %s%s is declared, and would be this bridge's too; rename one", bridge.SubscriptionPrefix, name)
	}
}

func parseBridgeName(text string) (string, error) {
	if !bridgeName.MatchString(text) {
		return "", errors.New("expected up to 100 letters, digits, dots, hyphens and underscores")
	}
	return text, nil
}

func readEnd(v value, own []Listener) (end bridge.End, ok bool) {
	if !v.isMapping() {
		end.Destination, ok = parse(v, parseLocalEnd)
		return end, ok
	}
	fields := v.concealed().mapping(remoteKeys)
	v.require(fields, "url", `"stomp://user:password@127.0.0.1:61613"`)
	v.require(fields, "destination", "/queue/orders")
	hasDestination := set(fields, "destination", &end, func(text string) (bridge.End, error) { return bridge.ParseRemoteDestination(text, parsePattern) })
	set(fields, "client_id", &end.ClientID, parseSubscriptionName)
	set(fields, "subscription", &end.Subscription, parseSubscriptionName)
	if !set(fields, "url", &end.Remote, bridge.ParseRemote) {
		return end, false
	}
	if i := slices.IndexFunc(own, func(l Listener) bool { return end.Remote.LeadsTo(l.Address) }); i >= 0 {
		fields["url"].fail("this is the gateway's own listener %s; write the destination alone, as in /queue/NAME", own[i])
	}
	fields.with("tls", func(files value) {
		if end.Remote.TLS = readTLS(files); end.Remote.TLS != nil && !end.Remote.UsesTLS() {
			files.fail("this URL would connect without it; write stomp+tls://, wss:// or amqps://")
		}
	})
	return end, hasDestination
}

func parseLocalEnd(text string) (semantics.Destination, error) {
	if strings.Contains(text, "://") {
		return semantics.Destination{}, errors.New("another broker is written as {url: URL, destination: /queue/NAME}")
	}
	return parsePattern(text)
}
