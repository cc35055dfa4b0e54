package amqp

import (
	"cmp"
	"math"
	"strings"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/gateway/amqp/message"
	"jmsgate/semantics"
)

const (
	sharedCapability = "shared"
	globalCapability = "global"
	// copyMode browses a queue.
	copyMode = "copy"
	// keepsUnsettledState is the durability that JMS gives a durable subscription.
	keepsUnsettledState = 2
)

// readSource says what a link is to take from, and leaves in source only what will be applied.
func (c *connection) readSource(l *link, attach *codec.Attach, source *codec.Terminus) (spec semantics.ConsumerSpec, err error) {
	if source.Dynamic {
		if err := c.makeDynamic(l, source); err != nil {
			return spec, err
		}
	}
	shared, stated := source.Capabilities.Has(sharedCapability), statedKind(source)
	if shared {
		stated = cmp.Or(stated, semantics.Topic)
	}
	if priority, ok := attach.Properties.Get("priority").Integer(); ok {
		spec.Priority = int(max(min(priority, math.MaxInt32), math.MinInt32))
	}
	spec.Browse = string(source.DistributionMode) == copyMode
	if _, err := c.names.Source(string(source.Address), stated, &spec); err != nil {
		return spec, notFound.of(err)
	}
	if kind := spec.From.Kind; kind == semantics.Topic || kind == semantics.TempTopic {
		spec.Browse, spec.Durable, spec.Shared = false, source.Durable > 0, shared
	}
	if spec.Durable || spec.Shared {
		spec.Global = source.Capabilities.Has(globalCapability)
		spec.Subscription = subscriptionName(attach.Name, shared)
	}
	source.Filter, err = readFilters(source.Filter, &spec)
	return spec, err
}

// subscriptionName leaves off what tells the links of a shared subscription apart.
func subscriptionName(linkName []byte, shared bool) string {
	name := string(linkName)
	if shared {
		name, _, _ = strings.Cut(name, "|")
	}
	return name
}

// readFilters returns those that it knows, by which the client sees that any other is not applied.
func readFilters(filters codec.Value, spec *semantics.ConsumerSpec) (codec.Value, error) {
	var applied []codec.Value
	for key, filter := range filters.Pairs() {
		switch kind, value := filter.Described(); kind {
		case codec.SelectorFilter:
			text, ok := value.Text()
			if !ok || spec.Selector != "" {
				return nil, invalidField.errorf("a source may have one selector, which must be a string")
			}
			spec.Selector = string(text)
		case codec.NoLocalFilter:
			spec.NoLocal = true
		default:
			continue
		}
		applied = append(applied, key, filter)
	}
	return codec.NewMap(applied...), nil
}

// recallSource answers a link with no source, which names a durable subscription.
// That is how JMS unsubscribes: it then closes the link.
func (c *connection) recallSource(attach *codec.Attach) (semantics.ConsumerSpec, codec.Terminus, error) {
	global := attach.Desired.Has(globalCapability)
	spec, err := c.session.Subscription(subscriptionName(attach.Name, global || attach.Desired.Has(sharedCapability)), global)
	capabilities := []string{"topic"}
	if spec.Shared {
		capabilities = append(capabilities, sharedCapability)
	}
	if spec.Global = global; global {
		capabilities = append(capabilities, globalCapability)
	}
	var filters []codec.Value
	if spec.Selector != "" {
		filters = append(filters, codec.NewSymbol("jms-selector"), codec.NewDescribed(codec.SelectorFilter, codec.NewString(spec.Selector)))
	}
	if spec.NoLocal {
		filters = append(filters, codec.NewSymbol("no-local"), codec.NewComposite(codec.NoLocalFilter))
	}
	return spec, codec.Terminus{
		Address: message.Address(spec.From), Durable: keepsUnsettledState, ExpiryPolicy: []byte("never"),
		DistributionMode: []byte(copyMode), Filter: codec.NewMap(filters...), Capabilities: codec.NewSymbols(capabilities...),
	}, err
}
