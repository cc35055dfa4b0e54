package main

import (
	"errors"
	"fmt"
	"strings"

	"jmsgate/gateway/admin/api"
)

func (o *operator) unknownID() error {
	return fmt.Errorf("found no message with the id %q for %s", o.query.ID, o.backlog())
}

// whyNone is nil unless a mistake explains that no message was found.
func (o *operator) whyNone() error {
	_, err := o.namedRows()
	if refusal, is := errors.AsType[*api.Error](err); is && refusal.Suggestion != "" {
		return err
	}
	if o.query.ID != "" {
		return o.unknownID()
	}
	return nil
}

// noteDelayed tells of the messages that a purge or a delete has left.
func (o *operator) noteDelayed() {
	if o.query.Selector != "" || o.query.ID != "" {
		return
	}
	rows, _ := o.namedRows() // a deleted queue that has none is not found
	var delayed int64
	for _, row := range rows {
		delayed += row.Delayed
	}
	if name := o.query.Destination; delayed > 0 {
		o.note("%s still has %s; `jmsgate delayed cancel '%s'` cancels what is delayed.",
			name, counted(delayed, "delayed message"), strings.ReplaceAll(name, "'", `'\''`))
	}
}

// namedRows lists the destination or pattern that the command was given, if any.
func (o *operator) namedRows() ([]api.Destination, error) {
	if o.query.Destination == "" {
		return nil, nil
	}
	page, err := api.Call[api.Page[api.Destination]](o.ctx(), o.client, api.ListDestinations, api.Query{Destination: o.query.Destination})
	return page.Items, err
}
