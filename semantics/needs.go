package semantics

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
