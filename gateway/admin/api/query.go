package api

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Query has the parameters of all routes. A zero field is left out.
type Query struct {
	// Destination is /queue/NAME or /topic/NAME. Lists, purge, redrive, delayed messages and
	// export take a pattern too. Lists, delayed messages and export take none for all.
	Destination string `json:"destination,omitempty"`
	// Subscription names a durable subscription, in place of a destination.
	Subscription string `json:"subscription,omitempty"`
	// ClientID is that of the subscription, if it has one.
	ClientID string `json:"client_id,omitempty"`
	// To is where to move messages, if not back to where each came from.
	To string `json:"to,omitempty"`
	// Selector is a JMS selector.
	Selector string `json:"selector,omitempty"`
	// ID is that of one message, or of a connection.
	ID string `json:"id,omitempty"`
	// Search keeps the rows whose names contain it, in any letter case.
	Search string `json:"search,omitempty"`
	// Sort is name, which is the default, or with the largest first: depth, age, consumers or delayed.
	Sort string `json:"sort,omitempty"`
	// After is the next of the page before.
	After string `json:"after,omitempty"`
	// Offset is the number of rows to skip.
	Offset int `json:"offset,omitempty"`
	// Limit bounds the rows or messages. Without it there are all, but 50 in a page of
	// messages (1000 at most), and 100 that explain looks at.
	Limit int `json:"limit,omitempty"`
	// MaxBody cuts each body to so many bytes. Without it they are whole.
	MaxBody int `json:"max_body,omitempty"`
	// Delay is in milliseconds.
	Delay int `json:"delay,omitempty"`
	// DryRun counts, and changes nothing.
	DryRun bool `json:"dry_run,omitempty"`
}

func (q *Query) fields() map[string]any {
	return map[string]any{
		"destination": &q.Destination, "subscription": &q.Subscription, "client_id": &q.ClientID, "to": &q.To,
		"selector": &q.Selector, "id": &q.ID, "search": &q.Search, "sort": &q.Sort, "after": &q.After,
		"offset": &q.Offset, "limit": &q.Limit, "max_body": &q.MaxBody, "delay": &q.Delay, "dry_run": &q.DryRun,
	}
}

// Encode gives the query of a URL.
func (q Query) Encode() string {
	values := url.Values{}
	for name, field := range q.fields() {
		switch field := field.(type) {
		case *string:
			if *field != "" {
				values.Set(name, *field)
			}
		case *int:
			if *field != 0 {
				values.Set(name, strconv.Itoa(*field))
			}
		case *bool:
			if *field {
				values.Set(name, "true")
			}
		}
	}
	return values.Encode()
}

// ParseQuery is strict, since a misspelt selector or dry_run must not widen a purge.
func (r Route) ParseQuery(raw string) (q Query, err error) {
	values, err := url.ParseQuery(raw)
	if err != nil {
		return q, fmt.Errorf("the query: %w", err)
	}
	fields := q.fields()
	for name, given := range values {
		if !slices.Contains(r.Parameters, name) {
			return q, fmt.Errorf("%s has no parameter %.40q; it takes [%s]", r.Path, name, strings.Join(r.Parameters, ", "))
		}
		if len(given) > 1 {
			return q, fmt.Errorf("the parameter %s is given more than once", name)
		}
		// As from a script's unset variable. It would stand for all.
		if r.Method != get && (given[0] == "" && name != "client_id" || name == "limit" && strings.Trim(given[0], "0") == "") {
			return q, fmt.Errorf("the parameter %s is %q; give it a value, or leave it out", name, given[0])
		}
		if want := setField(fields[name], given[0]); want != "" {
			return q, fmt.Errorf("the parameter %s is %.40q, and must be %s", name, given[0], want)
		}
	}
	return q, nil
}

// setField returns what the text should have been, if it is not that.
func setField(field any, text string) (want string) {
	switch field := field.(type) {
	case *string:
		*field = text
	case *int:
		n, err := strconv.ParseUint(text, 10, min(48, strconv.IntSize-2))
		if *field = int(n); err != nil {
			return "a whole number from 0 up"
		}
	case *bool:
		if *field = text == "true"; !*field && text != "false" {
			return "true or false"
		}
	}
	return ""
}
