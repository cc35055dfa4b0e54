package api

// The format of an export.
const (
	ExportFormat  = "jmsgate-export"
	ExportVersion = 1
)

// Record is a line of an export. It has one field. The first has the header, and the last the end.
type Record struct {
	Header       *Header     `json:"header,omitempty"`
	Queue        string      `json:"queue,omitempty"`
	Subscription *Definition `json:"subscription,omitempty"`
	Message      *Stored     `json:"message,omitempty"`
	// Delayed is a message that is not yet due at its destination.
	Delayed *Stored `json:"delayed,omitempty"`
	End     *End    `json:"end,omitempty"`
	// Error is the last line of an export that failed.
	Error string `json:"error,omitempty"`
}

// Header begins an export.
type Header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Time    int64  `json:"time"`
}

// End shows that an export is whole.
type End struct {
	Messages int64 `json:"messages"`
}

// Stored is a message with what only the gateway reads.
type Stored struct {
	// Queue holds it, unless Subscription does or it is delayed.
	Queue        string `json:"queue,omitempty"`
	Subscription string `json:"subscription,omitempty"`
	ClientID     string `json:"client_id,omitempty"`
	Message
	// Internal has such as the marks of a dead letter, a repeat, and the sections that came by AMQP.
	Internal []byte `json:"internal,omitempty"`
}
