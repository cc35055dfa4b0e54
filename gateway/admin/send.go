package admin

import (
	"io"
	"net/http"
	"unicode/utf8"

	"jmsgate/gateway/admin/api"
	"jmsgate/gateway/jmsbody"
	"jmsgate/semantics"
)

const (
	// headRoom is what the JSON of a message may take beside its body.
	headRoom = 1 << 20
	// largeSendsAtOnce bounds the memory of requests that may be larger than that.
	largeSendsAtOnce = 4
)

func (c *call) send() (any, error) {
	to, err := c.permitted(semantics.MaySend)
	if err != nil {
		return nil, err
	}
	if size := c.request.ContentLength; size < 0 || size > headRoom {
		if err := c.largeSends.Acquire(c.ctx, 1); err != nil {
			return nil, err
		}
		defer c.largeSends.Release(1)
	}
	draft, err := c.readDraft()
	if err != nil {
		return nil, err
	}
	failed := make(chan struct{})
	session, err := c.broker.Connect(semantics.Client{Identity: &c.who, Interrupt: func() { close(failed) }})
	if err != nil {
		return nil, err
	}
	defer session.Close(semantics.Ending{})
	defer session.Outbox().Abandon()
	if c.query.Delay > 0 {
		draft.DeliveryTime = semantics.DeliveryTimeAfter(session.Now(), int64(c.query.Delay))
	}
	if err := session.Send(to, &draft, nil); err != nil {
		return nil, err
	}
	sent := api.Sent{ID: string(draft.ID)}
	session.Confirm(nil)
	session.Flush()
	// This outlasts a stop, which confirms what clients have sent.
	for {
		if receipts, _ := session.Outbox().Take(); len(receipts) > 0 {
			return sent, nil
		}
		select {
		case <-session.Outbox().Ready():
		case <-failed:
			return nil, session.Outbox().Failure()
		}
	}
}

func (c *call) readDraft() (d semantics.Draft, err error) {
	limit := 2*int64(c.broker.Limits().MaxMessageSize) + headRoom // room for base64, or for escapes
	tooLarge := refusal(http.StatusRequestEntityTooLarge, "the request has over %d bytes, which is too many for max_message_size", limit)
	if c.request.ContentLength > limit {
		return d, tooLarge
	}
	text, err := io.ReadAll(io.LimitReader(withoutBOM(c.body()), limit+1))
	if err != nil {
		return d, invalid("the request's body: %v", err)
	}
	if int64(len(text)) > limit {
		return d, tooLarge
	}
	var m api.Message
	if err := decodeJSON(text, &m); err != nil {
		return d, err
	}
	if err := fill(&d, &m); err != nil {
		return d, err
	}
	return d, checkBody(&d)
}

// checkBody refuses what no consumer could read as the kind that it claims to be.
func checkBody(d *semantics.Draft) error {
	switch {
	case d.BodyKind == semantics.TextBody && !utf8.Valid(d.Body):
		return invalid("a text body must be UTF-8")
	case d.BodyKind == semantics.NoBody && len(d.Body) > 0:
		return invalid("body_kind is none, and there is a body")
	case d.BodyKind == semantics.StreamBody:
		return invalid("a stream body can only be sent over AMQP")
	case d.BodyKind == semantics.MapBody:
		if err := jmsbody.CheckMap(d.Body); err != nil {
			return invalid("the map body: %v", err)
		}
	}
	return nil
}
