package admin

import (
	"cmp"
	"fmt"
	"net/http"

	"jmsgate/semantics"
)

func (c *call) purge() (any, error) {
	return nil, c.onBacklogs(purging, question{}, func(*semantics.DestinationView) bool { return true })
}

func (c *call) redrive() (_ any, err error) {
	q := question{User: c.who.User}
	if c.query.To != "" {
		if q.To.Destination, err = semantics.ParseDestination(c.query.To); err != nil {
			return nil, err
		}
		if err := c.access.Check(semantics.MaySend, q.To.Destination); err != nil {
			return nil, err
		}
	}
	if err := c.checkRedriveSource(); err != nil {
		return nil, err
	}
	return nil, c.onBacklogs(redriving, q, func(row *semantics.DestinationView) bool {
		return row.HoldsDeadLetters && row.Ref != q.To
	})
}

// checkRedriveSource is for one who names the queue that the dead letters came from.
func (c *call) checkRedriveSource() error {
	from, err := c.permitted(semantics.MayAdminister)
	if err != nil || from.IsPattern() || c.query.To != "" {
		return err
	}
	rows, err := c.destinations(from)
	if err == nil && len(rows) > 0 && !rows[0].HoldsDeadLetters && rows[0].DeadLetter.Name != "" {
		e := refusal(http.StatusBadRequest, "%s is not a dead-letter queue; its dead letters are in %s", from, rows[0].DeadLetter)
		e.Suggestion = rows[0].DeadLetter.String()
		return e
	}
	return err
}

// onBacklogs acts on the one that is named, or on each queue of a pattern that suits.
func (c *call) onBacklogs(act procedure[semantics.Progress], q question, suits func(*semantics.DestinationView) bool) (err error) {
	if q.Ref, err = c.backlogs(semantics.MayAdminister); err != nil {
		return err
	}
	if !isPattern(q.Ref) {
		return c.work(act, []question{q})
	}
	rows, err := c.queues(q.Ref.Destination)
	if err != nil {
		return err
	}
	var steps []question
	for i := range rows {
		if q.Ref = rows[i].Ref; (rows[i].Depth > 0 || rows[i].Estimated) && suits(&rows[i]) {
			steps = append(steps, q)
		}
	}
	return c.work(act, steps)
}

func (c *call) cancelDelayed() (_ any, err error) {
	var to semantics.Destination
	if c.query.Destination == "" {
		err = c.needAdmin()
	} else {
		to, err = c.permitted(semantics.MayAdminister)
	}
	if err != nil {
		return nil, err
	}
	var steps []question
	for _, backend := range c.Backends {
		steps = append(steps, question{Scope: semantics.DelayedScope{To: to, Backend: backend}})
	}
	return nil, c.work(cancelling, steps)
}

// work does the steps in turn, and stops at the first that fails, unless only its target is full.
func (c *call) work(act procedure[semantics.Progress], steps []question) error {
	report, limit := c.newProgress(), int64(c.query.Limit)
	var full error
	for _, q := range steps {
		if limit > 0 && c.done >= limit {
			break
		}
		q.Action = semantics.Action{Selection: c.selection(), Limit: max(0, limit-c.done), DryRun: c.query.DryRun}
		name, step := q.Ref.String(), q.Ref.String()
		if q.Scope.Backend != "" {
			name, step = c.query.Destination, "backend "+q.Scope.Backend
		}
		switch err := act.atOwner(c, q, func(p semantics.Progress) error { report.update(name, p); return nil }); {
		case err == nil:
			report.finishStep()
		case len(steps) == 1:
			return report.end(err)
		case statusOf(err) == statusOf(semantics.ErrFull):
			report.finishStep()
			full = cmp.Or(full, fmt.Errorf("%s: %w", step, err))
		case statusOf(err) != http.StatusNotFound: // or it has gone since it was listed
			return report.end(fmt.Errorf("%s: %w", step, err))
		}
	}
	return report.end(full)
}
