package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"jmsgate/gateway/admin/api"
	"jmsgate/semantics"
)

// maxEscape is the most bytes that JSON makes of one.
const maxEscape = len(`\u0000`)

// restore is for an admin alone, since it keeps each message's JMSXUserID.
func (c *call) restore() (any, error) {
	if err := c.needAdmin(); err != nil {
		return nil, err
	}
	if err := c.out.control().EnableFullDuplex(); err != nil {
		return nil, err
	}
	restore := c.broker.Restore
	if c.query.DryRun {
		restore = countItems
	}
	report := c.newProgress()
	source := &itemSource{body: c.body(), maxLine: maxEscape*c.broker.Limits().MaxMessageSize + headRoom}
	var result semantics.Progress
	var err error
	report.repeatDuring(func() {
		result, err = restore(c.ctx, c.freshForBridges(source.all), func(p semantics.Progress) { report.update("", p) })
	})
	if err != nil && source.stoppedAt > 0 {
		err = fmt.Errorf("line %d: %w", source.stoppedAt, err)
	}
	if err = cmp.Or(err, source.fault); err != nil && c.ctx.Err() == nil { // many clients read no answer until they have sent all
		_, _ = io.CopyN(io.Discard, source.body, max(0, c.request.ContentLength))
	}
	report.update("", result)
	return nil, report.end(err)
}

// freshForBridges keeps a bridge from taking a restored message for a repeat of one that it has moved.
func (c *call) freshForBridges(items iter.Seq2[semantics.Exported, error]) iter.Seq2[semantics.Exported, error] {
	return func(yield func(semantics.Exported, error) bool) {
		items(func(item semantics.Exported, err error) bool {
			if item.Message != nil && c.Bridges.RemovesRepeatsFrom(item.Ref.Destination) {
				var d semantics.Draft
				item.Message.Unpack(&d)
				d.AmbiguousID = true
				item.Message = d.Message()
			}
			return yield(item, err)
		})
	}
}

// itemSource reads the items of an export.
type itemSource struct {
	body    io.Reader
	maxLine int
	// fault ends the items early. Those before it are restored, so the count tells where to go on.
	fault error
	// stoppedAt is the line at which the taker gave up, if it did.
	stoppedAt int
}

var errStopped = errors.New("stopped")

func (s *itemSource) all(yield func(semantics.Exported, error) bool) {
	s.fault = readExport(s.body, s.maxLine, func(r *api.Record, line int) error {
		if r.Header != nil || r.End != nil {
			return nil
		}
		item, err := itemOf(r)
		if err == nil && !yield(item, nil) {
			s.stoppedAt, err = line, errStopped
		}
		return err
	})
}

func countItems(ctx context.Context, items iter.Seq2[semantics.Exported, error], report func(semantics.Progress)) (p semantics.Progress, err error) {
	for item := range items {
		if item.Message != nil {
			p.Done++
		}
		if report(p); ctx.Err() != nil {
			break
		}
	}
	return p, ctx.Err()
}
