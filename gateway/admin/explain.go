package admin

import (
	"cmp"
	"fmt"
	"slices"

	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/bridge"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

const defaultExamined = 100

func (c *call) explain() (any, error) {
	ref, err := c.backlog(semantics.MayReceive)
	if err != nil {
		return nil, err
	}
	messages, err := c.firstHeads(ref, min(cmp.Or(c.query.Limit, defaultExamined), maxPage))
	if err != nil {
		return nil, err
	}
	rows, err := c.destinations(ref.Destination)
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(row semantics.DestinationView) bool { return row.Ref != ref })
	consumers, err := c.describeConsumers(rows)
	if err != nil {
		return nil, err
	}
	answer := api.Explanation{Selector: c.query.Selector, Examined: len(messages), Messages: []api.Verdict{}}
	for _, consumer := range consumers {
		answer.Selector = cmp.Or(answer.Selector, consumer.Selector)
	}
	wanted, err := selector.Parse(answer.Selector)
	if err != nil {
		return nil, err
	}
	for _, view := range messages {
		verdict := api.Verdict{ID: view.Message.ID(), Explanation: wanted.Explain(view.Message, propertyNames(view.Message))}
		if answer.Messages = append(answer.Messages, verdict); verdict.Matches() {
			answer.Matched++
		}
	}
	bridges, err := c.bridges()
	answer.Notes = slices.Concat(notesOnBacklog(rows), notesOnConsumers(consumers), c.notesOnBridges(bridges, ref), notesOnMessages(messages))
	return answer, err
}

func (c *call) firstHeads(ref semantics.Ref, count int) (messages []semantics.MessageView, err error) {
	request := semantics.BrowseRequest{Selection: semantics.Selection{ID: c.query.ID}, HeadsOnly: true}
	for {
		request.Limit = count - len(messages)
		page, err := messagesView.ask(c, question{Ref: ref, Page: request})
		if messages = append(messages, page.Messages...); err != nil || page.Next == "" || len(messages) >= count {
			return messages, err
		}
		request.Cursor = page.Next
	}
}

func propertyNames(m *semantics.Message) (names []string) {
	var d semantics.Draft
	m.Unpack(&d)
	for _, p := range d.Properties {
		names = append(names, string(p.Name))
	}
	return names
}

func notesOnBacklog(rows []semantics.DestinationView) (notes []string) {
	for _, row := range rows {
		if row.Paused {
			notes = append(notes, "It is paused, so nothing is delivered until it is resumed.")
		}
		if row.NativeConsumers {
			notes = append(notes, "Other programs take messages straight from the backend.")
		}
		if row.Delayed > 0 {
			notes = append(notes, fmt.Sprintf("Delayed messages that are not yet due: %d.", row.Delayed))
		}
	}
	return notes
}

func notesOnConsumers(consumers []api.Consumer) (notes []string) {
	if len(consumers) == 0 {
		return []string{"It has no consumer."}
	}
	for _, consumer := range consumers {
		if consumer.Selector != "" {
			notes = append(notes, "A consumer takes only messages where "+consumer.Selector+".")
		}
		if consumer.StandsBy != "" {
			notes = append(notes, "A consumer is given nothing now: "+consumer.StandsBy+".")
		}
	}
	slices.Sort(notes)
	return slices.Compact(notes)
}

// notesOnBridges gives the details only to one who may list bridges.
func (c *call) notesOnBridges(bridges []api.Bridge, ref semantics.Ref) (notes []string) {
	for _, b := range bridges {
		switch {
		case b.State == string(bridge.Running) || !reads(b, ref):
		case c.access.IsMonitor():
			notes = append(notes, fmt.Sprintf("The bridge %s reads it, and is %s. Its last error: %s.", b.Name, b.State, cmp.Or(b.Error, "none")))
		default:
			notes = append(notes, fmt.Sprintf("A bridge reads it, and is %s.", b.State))
		}
	}
	return notes
}

func reads(b api.Bridge, ref semantics.Ref) bool {
	if ref.Subscription != "" {
		return ref.Subscription == bridge.SubscriptionPrefix+b.Name
	}
	from, _ := splitName(b.From) // that of a remote ends in its address, and so covers nothing
	return from.Covers(ref.Destination)
}

func notesOnMessages(messages []semantics.MessageView) (notes []string) {
	counts := map[semantics.MessageState]int{}
	for _, view := range messages {
		counts[view.State]++
	}
	for state, meaning := range map[semantics.MessageState]string{
		semantics.InFlight:     "a consumer holds and has not acknowledged",
		semantics.Resting:      "rest until their next delivery",
		semantics.HeldForGroup: "wait for their group's turn",
	} {
		if counts[state] > 0 {
			notes = append(notes, fmt.Sprintf("Examined messages that %s: %d.", meaning, counts[state]))
		}
	}
	slices.Sort(notes)
	return notes
}
