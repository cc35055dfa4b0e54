package admin

import (
	"cmp"
	"slices"

	"jmsgate/gateway/admin/api"
	"jmsgate/semantics"
)

const (
	defaultPage = 50
	maxPage     = 1000
)

func (c *call) selection() semantics.Selection {
	return semantics.Selection{Selector: c.query.Selector, ID: c.query.ID}
}

func (c *call) page() semantics.BrowseRequest {
	return semantics.BrowseRequest{Selection: c.selection(), Cursor: c.query.After, Limit: min(cmp.Or(c.query.Limit, defaultPage), maxPage)}
}

func (c *call) browse() (any, error) {
	ref, err := c.backlog(semantics.MayReceive)
	if err != nil {
		return nil, err
	}
	page, err := messagesView.ask(c, question{Ref: ref, Page: c.page()})
	answer := api.Messages{Messages: []api.Message{}, Next: page.Next}
	for _, view := range page.Messages {
		m := viewOf(view.Message, c.query.MaxBody)
		m.State = string(view.State)
		setAttempts(&m, view.Attempts)
		answer.Messages = append(answer.Messages, m)
	}
	return answer, err
}

func (c *call) listDelayed() (any, error) {
	pattern, err := c.pattern()
	if err != nil {
		return nil, err
	}
	page, err := c.delayedPage(pattern)
	answer := api.Messages{Messages: []api.Message{}, Next: page.Next}
	if c.access.IsAdmin() || c.access.May(semantics.MayReceive, pattern) {
		answer.Total = page.Total
	}
	for _, view := range page.Messages {
		if !c.access.May(semantics.MayReceive, view.To) {
			continue
		}
		m := viewOf(view.Message, c.query.MaxBody)
		if m.Destination, m.DeliveryTime, m.State = view.To.String(), view.Due, "delayed"; view.Repeat != (semantics.Repeat{}) {
			m.State = "repeating"
		}
		answer.Messages = append(answer.Messages, m)
	}
	return answer, err
}

// delayedPage asks for each backend by itself, since each may have another owner.
func (c *call) delayedPage(to semantics.Destination) (all semantics.DelayedPage, err error) {
	request := c.page()
	for _, backend := range c.Backends {
		page, err := delayedView.ask(c, question{Scope: semantics.DelayedScope{To: to, Backend: backend}, Page: request})
		if err != nil {
			return all, err
		}
		all.Messages, all.Total = append(all.Messages, page.Messages...), all.Total+page.Total
		if page.Next != "" {
			all.Next = min(cmp.Or(all.Next, page.Next), page.Next)
		}
	}
	// What lies past the end of one backend's page waits for the next, or some would be skipped.
	all.Messages = slices.DeleteFunc(all.Messages, func(m semantics.DelayedView) bool { return all.Next != "" && m.Cursor > all.Next })
	slices.SortFunc(all.Messages, func(a, b semantics.DelayedView) int { return cmp.Compare(a.Cursor, b.Cursor) })
	if len(all.Messages) > request.Limit {
		all.Messages, all.Next = all.Messages[:request.Limit], all.Messages[request.Limit-1].Cursor
	}
	return all, nil
}
