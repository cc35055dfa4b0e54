package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"unicode/utf8"

	"jmsgate/semantics/selector"
)

// Text is a JSON string if it is UTF-8, and else {"base64": "..."}. Either form is read.
type Text []byte

type encodedText struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON picks the form that loses nothing.
func (t Text) MarshalJSON() ([]byte, error) {
	if !utf8.Valid(t) {
		return json.Marshal(encodedText{t})
	}
	var out bytes.Buffer
	err := NewEncoder(&out).Encode(string(t))
	return out.Bytes(), err
}

// NewEncoder writes JSON in which XML bodies and selectors stay readable.
func NewEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// UnmarshalJSON keeps an empty text apart from an absent one, which is nil.
func (t *Text) UnmarshalJSON(data []byte) error {
	var plain string
	var encoded encodedText
	switch {
	case string(data) == "null":
	case bytes.HasPrefix(data, []byte(`"`)) && json.Unmarshal(data, &plain) == nil:
		*t = Text(plain)
	case json.Unmarshal(data, &encoded) == nil && encoded.Base64 != nil:
		*t = encoded.Base64
	default:
		return errors.New(`a body, header or property value must be a string or {"base64": "..."}`)
	}
	return nil
}

// Message is a whole message. For a send, every field may be left out.
type Message struct {
	ID Text `json:"id,omitzero"`
	// Destination is where it was sent.
	Destination   string `json:"destination,omitempty"`
	CorrelationID Text   `json:"correlation_id,omitzero"`
	ReplyTo       Text   `json:"reply_to,omitzero"`
	Type          Text   `json:"type,omitzero"`
	ContentType   Text   `json:"content_type,omitzero"`
	// Persistent is true by default.
	Persistent *bool `json:"persistent,omitempty"`
	// Priority is 0 to 9, and 4 by default.
	Priority     *uint8     `json:"priority,omitempty"`
	Timestamp    int64      `json:"timestamp,omitempty"`
	Expiration   int64      `json:"expiration,omitempty"`
	DeliveryTime int64      `json:"delivery_time,omitempty"`
	Properties   []Property `json:"properties,omitempty"`
	// BodyKind is text, bytes, map, stream, object or none. By default it is text if the body is UTF-8.
	BodyKind string `json:"body_kind,omitempty"`
	Body     Text   `json:"body,omitzero"`
	// BodySize is that of the whole body, and Truncated says that max_body cut it.
	BodySize  int  `json:"body_size,omitempty"`
	Truncated bool `json:"truncated,omitempty"`
	// Deliveries counts the times that a consumer was given it.
	Deliveries uint32 `json:"deliveries,omitempty"`
	// Failures counts those that lead towards the dead-letter queue, and RetryAt is the time of the next.
	Failures uint32 `json:"failures,omitempty"`
	RetryAt  int64  `json:"retry_at,omitempty"`
	// State is waiting, in-flight, resting, held-for-group, delayed or repeating.
	State string `json:"state,omitempty"`
}

// Property is a typed value that an application attached.
type Property struct {
	Name Text `json:"name"`
	// Type is boolean, byte, short, int, long, float, double, string, null or, by default, untyped, as a STOMP header is.
	Type string `json:"type,omitempty"`
	// Value is text also for a number, so that no digit of a long is lost.
	Value Text `json:"value,omitzero"`
}

// Messages is a page of messages.
type Messages struct {
	Messages []Message `json:"messages"`
	// Next, as the parameter after, gives the next page. It is absent on the last. A page
	// that is not the last may be short, or empty.
	Next string `json:"next,omitempty"`
	// Total counts the delayed messages of all pages, for a user who may see them all.
	Total int64 `json:"total,omitempty"`
}

// Sent confirms a send.
type Sent struct {
	ID string `json:"id"`
}

// Explanation says what a selector makes of the first waiting messages.
type Explanation struct {
	// Selector is the one that was given, or else that of the first consumer who has one.
	Selector string `json:"selector"`
	Examined int    `json:"examined"`
	Matched  int    `json:"matched"`
	// Notes are other reasons why messages wait, such as a pause or no consumer.
	Notes    []string  `json:"notes,omitempty"`
	Messages []Verdict `json:"messages"`
}

// Verdict is what a selector makes of one message.
type Verdict struct {
	ID Text `json:"id"`
	selector.Explanation
}

// Term is one condition of a selector.
type Term = selector.Term
