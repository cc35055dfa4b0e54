package api

// Page is a part of a list.
type Page[T any] struct {
	Items []T `json:"items"`
	// Total counts the rows of all pages.
	Total int `json:"total"`
	// Time is when the counters were read. Rates are differences divided by its difference.
	Time int64 `json:"time"`
	// Warnings name the backends and members whose part is missing or old.
	Warnings []string `json:"warnings,omitempty"`
}

// Identity says who asks, and who answers.
type Identity struct {
	// User is empty on a gateway that has no users.
	User  string `json:"user"`
	Admin bool   `json:"admin"`
	// Monitor says that the user sees every list, as an admin does too.
	Monitor bool   `json:"monitor"`
	Version string `json:"version"`
	// Member is this gateway's name in its fleet, if it has one.
	Member string `json:"member,omitempty"`
}

// Counts are those of a destination or a subscription, or their sums.
type Counts struct {
	// Depth counts the messages that are not acknowledged. A topic has those of its subscriptions.
	Depth int64 `json:"depth"`
	// InFlight counts those of them that consumers hold.
	InFlight  int64 `json:"in_flight"`
	Delayed   int64 `json:"delayed"`
	Consumers int64 `json:"consumers"`
	// OldestAge is in milliseconds, and 0 if nothing waits or it is not known.
	OldestAge int64 `json:"oldest_age"`

	Sent         int64 `json:"sent"`
	Acknowledged int64 `json:"acknowledged"`
	Redelivered  int64 `json:"redelivered"`
	DeadLettered int64 `json:"dead_lettered"`
	Expired      int64 `json:"expired"`
}

// Add makes c the sum of both.
func (c *Counts) Add(other Counts) {
	c.Depth += other.Depth
	c.InFlight += other.InFlight
	c.Delayed += other.Delayed
	c.Consumers += other.Consumers
	c.OldestAge = max(c.OldestAge, other.OldestAge)
	c.Sent += other.Sent
	c.Acknowledged += other.Acknowledged
	c.Redelivered += other.Redelivered
	c.DeadLettered += other.DeadLettered
	c.Expired += other.Expired
}

// Summary adds up the destinations that the user may see.
type Summary struct {
	Counts
	Destinations int `json:"destinations"`
	Connections  int `json:"connections"`
	// Alerts counts the destinations that are past their alert_backlog.
	Alerts   int       `json:"alerts"`
	Backends []Backend `json:"backends"`
	Time     int64     `json:"time"`
	Warnings []string  `json:"warnings,omitempty"`
}

// Backend is the state of one backend.
type Backend struct {
	Name  string `json:"name"`
	Up    bool   `json:"up"`
	Error string `json:"error,omitempty"`
}

// Destination is a queue or a topic.
type Destination struct {
	// Name begins with /queue/ or /topic/.
	Name    string `json:"name"`
	Backend string `json:"backend"`
	Counts
	// Estimated says that the depth may be too high.
	Estimated bool `json:"estimated,omitempty"`
	Paused    bool `json:"paused"`
	// Alert says that the depth is past alert_backlog.
	Alert bool `json:"alert"`
	// HoldsDeadLetters marks a dead-letter queue.
	HoldsDeadLetters bool `json:"holds_dead_letters,omitempty"`
}

// Detail is a destination with those who take from it.
type Detail struct {
	Destination   Destination    `json:"destination"`
	Consumers     []Consumer     `json:"consumers"`
	Subscriptions []Subscription `json:"subscriptions"`
	// DeadLetter is the queue for its failed messages.
	DeadLetter string   `json:"dead_letter"`
	Time       int64    `json:"time"`
	Warnings   []string `json:"warnings,omitempty"`
}

// Consumer takes from a queue or a subscription.
type Consumer struct {
	// Connection is the id of its connection.
	Connection   string `json:"connection"`
	User         string `json:"user,omitempty"`
	ClientID     string `json:"client_id,omitempty"`
	Address      string `json:"address,omitempty"`
	Subscription string `json:"subscription,omitempty"`
	Selector     string `json:"selector,omitempty"`
	Exclusive    bool   `json:"exclusive,omitempty"`
	InFlight     int64  `json:"in_flight"`
	// Prefetch is the most that it may hold now, or 0 for any number.
	Prefetch int64 `json:"prefetch"`
	// StandsBy says why it is given nothing now.
	StandsBy string `json:"stands_by,omitempty"`
}

// Definition is what makes a named subscription.
type Definition struct {
	Name     string `json:"name"`
	ClientID string `json:"client_id,omitempty"`
	Topic    string `json:"topic"`
	Selector string `json:"selector,omitempty"`
	Durable  bool   `json:"durable"`
	Shared   bool   `json:"shared"`
	NoLocal  bool   `json:"no_local,omitempty"`
	// Owner is the user who made it.
	Owner string `json:"owner,omitempty"`
	// Queue, if set, is where it puts its messages, as for a virtual topic.
	Queue string `json:"queue,omitempty"`
	// Since, in an export, decides which delayed messages it gets.
	Since int64 `json:"since,omitempty,string"`
}

// Subscription is a named subscription to a topic.
type Subscription struct {
	Definition
	Counts
	Paused bool `json:"paused"`
	Alert  bool `json:"alert"`
}

// Connection is a client.
type Connection struct {
	ID        string `json:"id"`
	Protocol  string `json:"protocol"`
	Address   string `json:"address"`
	User      string `json:"user,omitempty"`
	ClientID  string `json:"client_id,omitempty"`
	Since     int64  `json:"since"`
	Consumers int64  `json:"consumers"`
	Member    string `json:"member,omitempty"`
}

// Bridge is the state of a bridge. Its ends have no passwords.
type Bridge struct {
	Name string `json:"name"`
	From string `json:"from"`
	To   string `json:"to"`
	// State is standby, connecting, running, waiting or interrupted, and began at Since.
	State        string `json:"state"`
	Since        int64  `json:"since"`
	Moved        int64  `json:"moved"`
	DeadLettered int64  `json:"dead_lettered"`
	// Error is its last, which may be over.
	Error     string `json:"error,omitempty"`
	ErrorTime int64  `json:"error_time,omitempty"`
	Member    string `json:"member,omitempty"`
}

// Member is a gateway of the fleet.
type Member struct {
	Name string `json:"name"`
	// Self marks the one that answers.
	Self      bool `json:"self"`
	Reachable bool `json:"reachable"`
}

// Error is the answer to a request that failed, with a status of 400 or more.
type Error struct {
	// Message is whole: it includes the suggestion.
	Message string `json:"error"`
	// Suggestion is the name that was probably meant.
	Suggestion string `json:"suggestion,omitempty"`
	// Position is that of the fault in a selector, in characters from 1.
	Position int `json:"position,omitempty"`
	// Status is that of HTTP.
	Status int `json:"-"`
}

func (e *Error) Error() string { return e.Message }

// Progress is a line of the answer to long work. The last has done or error; an answer
// without such a line was cut off.
type Progress struct {
	// Destination is what is being worked on, and Count its messages so far. Each has a
	// last line of its own, with Finished. A restore has only totals.
	Destination string `json:"destination,omitempty"`
	Count       int64  `json:"count"`
	Finished    bool   `json:"finished,omitempty"`
	// Total counts the messages of all destinations so far.
	Total int64 `json:"total"`
	// Skipped counts those that were left, such as the ones that consumers hold.
	Skipped int64 `json:"skipped,omitempty"`
	// SkipReason is that of the first.
	SkipReason string `json:"skip_reason,omitempty"`
	// Scanned counts the messages of Destination that were looked at, of about Expected.
	Scanned  int64 `json:"scanned,omitempty"`
	Expected int64 `json:"expected,omitempty"`
	Done     bool  `json:"done,omitempty"`
	// Error ends the work. What Total counts stays done.
	Error string `json:"error,omitempty"`
}
