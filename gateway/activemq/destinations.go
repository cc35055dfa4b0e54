package activemq

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jmsgate/gateway/bridge"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

type forward struct {
	Name     string `yaml:"name"`
	From     string `yaml:"from"`
	To       string `yaml:"to"`
	Selector string `yaml:"selector,omitempty"`
}

var kinds = map[string]semantics.Kind{"queue": semantics.Queue, "topic": semantics.Topic}

// destinations reads an attribute that has one name, or several with commas between.
func (im *importer) destinations(e *element, attribute string, kind semantics.Kind) (found []semantics.Destination) {
	for name := range strings.SplitSeq(im.text(e, attribute), ",") {
		if name = strings.TrimSpace(name); name == "" {
			continue
		}
		d, err := semantics.NewDestination(kind, name)
		if err != nil || d.HasFalseWildcard() {
			im.note(e, "the name %q, which is not valid here", name)
			continue
		}
		found = append(found, d)
	}
	return found
}

// named reads a <queue> or a <topic>.
func (im *importer) named(e *element) []semantics.Destination {
	e.take("name")
	return im.destinations(e, "physicalName", kinds[e.name])
}

func (im *importer) readDestinations() {
	for _, list := range im.broker.children {
		if list.name != "destinations" {
			continue
		}
		list.used = true
		for _, e := range list.find("queue", "topic") {
			for _, d := range im.named(e) {
				if d.IsPattern() {
					im.note(e, "%s: only a name with no wildcard is declared", d)
				} else {
					im.Declare = append(im.Declare, d.String())
				}
			}
		}
	}
}

// readForwarding makes bridges of composite destinations.
func (im *importer) readForwarding() {
	for _, e := range im.broker.find("virtualTopic") {
		name, prefix := cmp.Or(im.text(e, "name"), ">"), cmp.Or(im.text(e, "prefix"), "Consumer.*.")
		if prefix != "Consumer.*." || !strings.HasPrefix(name, "VirtualTopic.") {
			im.note(e, "virtual topics %s with the prefix %s: only VirtualTopic.> with Consumer.*. are", name, prefix)
		}
	}
	var specs []bridge.Spec
	for _, e := range im.broker.find("compositeQueue", "compositeTopic") {
		kind := kinds[strings.ToLower(strings.TrimPrefix(e.name, "composite"))]
		sources, forwardOnly, targets := im.destinations(e, "name", kind), im.flag(e, "forwardOnly", true), im.forwardTargets(e)
		plain := len(targets) == 1 && targets[0].Selector == "" && forwardOnly
		if len(sources) != 1 || kind == semantics.Queue && !plain {
			im.note(e, "the composite %v, which copies or filters: senders can name all the targets, as in /queue/a,/topic/b", sources)
			continue
		}
		if kind == semantics.Topic && forwardOnly {
			im.note(e, "%s is forwardOnly, but here its own subscribers get its messages too", sources[0])
		}
		for _, spec := range targets {
			spec.Name, spec.From.Destination = fmt.Sprintf("forward-%d", len(specs)+1), sources[0]
			if spec.To.Destination.IsPattern() || len(bridge.PlainCycle(append(slices.Clip(specs), spec))) > 0 {
				im.note(e, "the forward from %s to %s, which would lead back to its source or names no one destination", spec.From, spec.To)
				continue
			}
			specs, im.Bridges = append(specs, spec), append(im.Bridges, forward{spec.Name, spec.From.String(), spec.To.String(), spec.Selector})
		}
	}
}

func (im *importer) forwardTargets(composite *element) (targets []bridge.Spec) {
	for _, e := range composite.find("queue", "topic", "filteredDestination") {
		to := slices.Concat(im.named(e), im.destinations(e, "queue", semantics.Queue), im.destinations(e, "topic", semantics.Topic))
		text := im.text(e, "selector")
		if _, err := selector.Parse(text); err != nil {
			im.note(e, "a forward with a selector that is not valid here: %v", err)
			continue
		}
		for _, d := range to {
			targets = append(targets, bridge.Spec{To: bridge.End{Destination: d}, Selector: text})
		}
	}
	return targets
}
