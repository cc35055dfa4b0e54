package admin

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"

	"jmsgate/gateway/admin/api"
	"jmsgate/semantics"
)

// exporter writes the lines of an export.
type exporter struct {
	*call
	lines *json.Encoder
}

func (c *call) export() (_ any, err error) {
	var pattern semantics.Destination
	if c.query.Destination != "" {
		if pattern, err = c.permitted(semantics.MayReceive); err != nil {
			return nil, err
		}
	}
	c.out.Header().Set("Content-Type", linesType)
	buffer := bufio.NewWriterSize(c.out, 64<<10)
	e := exporter{c, api.NewEncoder(buffer)}
	err = e.writeAll(pattern)
	last := api.Record{End: &api.End{Messages: c.done}}
	if err != nil && !c.out.begun {
		return nil, err
	} else if err != nil {
		last = api.Record{Error: c.causeOf(err).Error()}
	}
	return nil, cmp.Or(err, e.lines.Encode(last), buffer.Flush())
}

// writeAll takes the delayed messages before the queues, so that none is missed as it falls due.
func (e exporter) writeAll(pattern semantics.Destination) error {
	if err := e.lines.Encode(api.Record{Header: &api.Header{Format: api.ExportFormat, Version: api.ExportVersion, Time: now()}}); err != nil {
		return err
	}
	subscriptions, err := e.writeDefinitions(pattern)
	if err != nil {
		return err
	}
	for _, backend := range e.Backends {
		if err := exportingDelayed.atOwner(e.call, question{Scope: semantics.DelayedScope{To: pattern, Backend: backend}}, e.writeDelayed); err != nil {
			return err
		}
	}
	queues, err := e.queues(pattern)
	if err == nil && len(queues)+len(subscriptions) == 0 && e.done == 0 && pattern.Name != "" && !pattern.IsPattern() {
		err = refusal(http.StatusNotFound, "%s names no queue, and has no durable subscription or delayed message", pattern)
	}
	for i := 0; i < len(queues) && err == nil; i++ {
		if err = e.lines.Encode(api.Record{Queue: queues[i].Destination.String()}); err == nil {
			err = e.writeBacklog(queues[i].Ref)
		}
	}
	for i := 0; i < len(subscriptions) && err == nil; i++ {
		err = e.writeBacklog(subscriptions[i])
	}
	return err
}

func (e exporter) writeDefinitions(pattern semantics.Destination) (subscriptions []semantics.Ref, err error) {
	items, err := e.broker.Definitions(e.ctx, pattern)
	for i := 0; i < len(items) && err == nil; i++ {
		item := items[i]
		if !e.access.May(semantics.MayReceive, item.Ref.Destination) {
			continue
		}
		if !e.mayRead(&semantics.DestinationView{Ref: item.Ref, Owner: item.Definition.Owner}) {
			return nil, fmt.Errorf("%w: user %q is not authorized to export another's durable subscription to %s; that takes admin on the topic, or a pattern that leaves it out",
				semantics.ErrDenied, e.who.User, item.Ref.Destination)
		}
		if err = e.lines.Encode(api.Record{Subscription: definitionOf(item)}); item.Ref.Subscription != "" {
			subscriptions = append(subscriptions, item.Ref)
		}
	}
	return subscriptions, err
}

func (e exporter) writeDelayed(item semantics.Exported) error {
	if !e.access.May(semantics.MayReceive, item.Ref.Destination) {
		return nil
	}
	e.done++
	return e.lines.Encode(api.Record{Delayed: storedOf(item)})
}

func (e exporter) writeBacklog(ref semantics.Ref) error {
	err := exportingMessages.atOwner(e.call, question{Ref: ref}, func(item semantics.Exported) error {
		e.done++
		return e.lines.Encode(api.Record{Message: storedOf(item)})
	})
	if err == nil || statusOf(err) == http.StatusNotFound { // it has gone since it was listed
		return nil
	}
	return fmt.Errorf("%s: %w", ref, err)
}
