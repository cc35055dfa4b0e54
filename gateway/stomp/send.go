package stomp

import (
	"errors"
	"fmt"

	"jmsgate/gateway/dialect"
	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
)

// sender is what a connection keeps from one SEND to the next, to allocate nothing.
type sender struct {
	draft semantics.Draft
	// to is the destination that was last written as toText, and stated to be of toKind.
	to     []semantics.Destination
	toText string
	toKind semantics.Kind
	// lostReplies counts the sends to temporary destinations that had ended.
	lostReplies int
}

func (c *connection) send(f *frame.Frame) (err error) {
	s := &c.sender
	// The draft must not keep the reader's buffer, which may be a large one, alive.
	defer s.draft.Reset()
	var hs dialect.Headers
	if err := readMessageHeaders(&s.draft, &hs, f); err != nil {
		return err
	}
	if err := c.aim(f, &hs); err != nil {
		return err
	}
	tx, err := c.transaction(hs[dialect.Transaction].Bytes())
	if err != nil {
		return err
	}
	if err := c.readDraft(&s.draft, f, &hs); err != nil {
		return err
	}
	err = c.session.SendAll(s.to, &s.draft, tx)
	if err != nil && len(s.to) == 1 && errors.Is(err, semantics.ErrEnded) && (c.dialect.ConfirmsLostReplies || f.Get("receipt") == nil) {
		// An ERROR would close a service's connection whenever one of its callers had left.
		c.logLostReply(err)
		return nil
	}
	return err
}

func (c *connection) logLostReply(cause error) {
	count := &c.sender.lostReplies
	if *count++; *count&(*count-1) == 0 {
		c.conn.Log().Warn("dropped a message for a temporary destination", "destination", c.sender.to[0].String(), "cause", cause, "count_on_connection", *count)
	}
}

func (c *connection) aim(f *frame.Frame, hs *dialect.Headers) error {
	s, to := &c.sender, hs[dialect.Destination]
	kind, err := statedKind(hs[dialect.DestinationType])
	switch {
	case err != nil:
		return err
	case !to.Present():
		return missingHeader(f, "destination")
	case s.toText == "" || string(to.Value) != s.toText || kind != s.toKind || c.aimIsStale():
		s.toText, s.toKind = to.Text(), kind
		s.to, err = c.names().Targets(s.toText, kind)
	}
	return err
}

// aimIsStale reports whether a name with no prefix meant a topic, and there is now such a queue.
func (c *connection) aimIsStale() bool {
	to := c.sender.to[0]
	return c.dialect.FindsQueues && to.Kind == semantics.Topic && to.Name == c.sender.toText && c.server.broker.HasQueue(to.Name)
}

func (c *connection) readDraft(d *semantics.Draft, f *frame.Frame, hs *dialect.Headers) (err error) {
	if err := readContent(d, f, hs, c.dialect, c.session.Now()); err != nil {
		return err
	}
	if claimed := hs[dialect.ClaimedUser]; claimed.Present() && c.dialect.ChecksClaimedUser {
		if user := c.session.Identity().User; user != "" && claimed.Text() != user {
			return claimed.Bad(fmt.Sprintf("the login, %q", user))
		}
	}
	if id := hs[dialect.MessageID].Bytes(); len(id) > 0 {
		d.ID, d.AmbiguousID = id, f.Get(dialect.BridgedDedupeID) == nil
	}
	if replyTo := hs[dialect.ReplyTo]; replyTo.Present() {
		d.ReplyTo, err = c.replyTo(replyTo.Value)
	}
	return err
}

// readContent reads what a SEND and a MESSAGE have in common.
func readContent(d *semantics.Draft, f *frame.Frame, hs *dialect.Headers, spoken *dialect.Dialect, now int64) error {
	const wantPriority = "a whole number from 0 to 9"
	level, err := hs[dialect.Priority].Number(semantics.DefaultPriority, wantPriority)
	if spoken.ClampsPriority {
		level = min(level, semantics.MaxPriority)
	}
	if err != nil || level < 0 || level > semantics.MaxPriority {
		return hs[dialect.Priority].Bad(wantPriority)
	}
	d.Priority, d.Persistent = uint8(level), !hs[dialect.Persistent].Is("false")
	d.CorrelationID, d.Type, d.ContentType = hs[dialect.CorrelationID].Bytes(), hs[dialect.MessageType].Bytes(), hs[dialect.ContentType].Bytes()
	d.Body = f.Body
	if group := hs[dialect.GroupID]; group.Present() && f.Get(semantics.PropertyGroupID) == nil {
		d.Properties = append(d.Properties, textProperty([]byte(semantics.PropertyGroupID), group.Value))
	}
	if err := readBodyKind(d, hs, spoken); err != nil {
		return err
	}
	return spoken.ReadTiming(d, hs, now)
}
