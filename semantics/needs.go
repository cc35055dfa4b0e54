package semantics

import "slices"

// Needs lists what a broker will ask of one backend, so that an administrator can
// make it beforehand.
type Needs struct {
	// Stores will be passed to Declare: private stores, queues and topics.
	Stores []Destination
	// Collections will be passed to Collect.
	Collections []Collection
}

// Collection is a private store that collects from topics.
type Collection struct {
	Name    Destination
	Pattern Destination
}

// BackendKind is what NeedsOf must know of a backend that is not open.
type BackendKind struct {
	// Atomic is as in Traits, and Topics says that it is a TopicBackend.
	Atomic, Topics bool
}

// AddFleet adds what a fleet needs more. jobs are the names for Lead, if this is the default backend.
func (n *Needs) AddFleet(jobs []string) {
	for slot := journalSlots; slot < fleetJournalSlots && slices.Contains(n.Stores, journalName(0)); slot++ {
		n.Stores = append(n.Stores, journalName(slot))
	}
	for _, name := range jobs {
		n.Stores = append(n.Stores, jobName(name))
	}
}

// NeedsOf lists the gateway's own stores on a backend, and those of the
// destinations that the options name. kinds stands in for Options.Backends.
func NeedsOf(options Options, backend string, kinds map[string]BackendKind) Needs {
	var needs Needs
	for _, seconds := range rungWaits {
		needs.Stores = append(needs.Stores, rungName(seconds))
	}
	if needsJournal(kinds[backend].Atomic, len(kinds)) {
		for slot := range journalSlots {
			needs.Stores = append(needs.Stores, journalName(slot))
		}
	}
	placed, seen := placement{options.Rules, options.DefaultBackend}, map[Destination]bool{}
	add := func(d Destination) {
		if !seen[d] && !d.IsPattern() && placed.backendOf(d) == backend && (d.Kind == Queue || d.Kind == Topic && kinds[backend].Topics) {
			seen[d], needs.Stores = true, append(needs.Stores, d)
		}
	}
	use := func(d Destination) {
		add(d)
		add(options.Rules.PolicyFor(d).DeadLetterOf(d))
	}
	for _, declared := range options.Declared {
		use(declared.Destination)
		key, topic, ok := declared.subscription()
		if !ok {
			continue
		}
		if key.bound {
			add(topic)
		} else if placed.backendOf(topic) == backend {
			needs.Stores = append(needs.Stores, key.storeName())
		}
		if kinds[backend].Topics && slices.Contains(placed.backendsUnder(topic), backend) {
			needs.Collections = append(needs.Collections, Collection{key.feedName(), topic})
		}
	}
	for _, rule := range options.Rules {
		use(rule.Match)
	}
	return needs
}
