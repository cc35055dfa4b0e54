package main

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"

	"jmsgate/cmd/jmsgate/internal/screen"
	"jmsgate/gateway/admin/api"
)

func (o *operator) printWholeMessage(m api.Message) error {
	var t table
	for _, header := range [][2]string{
		{"message-id", string(m.ID)}, {"destination", m.Destination}, {"timestamp", moment(m.Timestamp)},
		{"delivery-time", moment(m.DeliveryTime)}, {"expires", moment(m.Expiration)},
		{"priority", fmt.Sprint(priorityOf(m))}, {"persistent", fmt.Sprint(m.Persistent == nil || *m.Persistent)},
		{"state", m.State}, {"deliveries", fmt.Sprint(m.Deliveries)}, {"failures", optional("%d", m.Failures)}, {"retry-at", moment(m.RetryAt)},
		{"correlation-id", string(m.CorrelationID)}, {"reply-to", string(m.ReplyTo)},
		{"type", string(m.Type)}, {"content-type", string(m.ContentType)},
	} {
		if header[1] != "" {
			t.row(header[0], header[1])
		}
	}
	for _, p := range m.Properties {
		t.add(string(p.Name), "%s%s", p.Value, when(p.Type != "untyped", optional(" (%s)", p.Type)))
	}
	if err := t.print(o.cmd.OutOrStdout()); err != nil {
		return err
	}
	body := screen.Lines(string(m.Body))
	if !screen.IsText(m.Body) {
		body = hex.Dump(m.Body)
	}
	_, err := fmt.Fprintf(o.cmd.OutOrStdout(), "\n%s\n\n", strings.TrimSuffix(body, "\n"))
	return err
}

func bodyInBrief(m api.Message) string {
	body := m.Body
	// The cut may have split the last character.
	for cut := 1; m.Truncated && cut < min(utf8.UTFMax, len(m.Body)) && !utf8.Valid(body); cut++ {
		body = m.Body[:len(m.Body)-cut]
	}
	if !screen.IsText(body) {
		return "(" + counted(cmp.Or(m.BodySize, len(m.Body)), "byte") + ")"
	}
	return string(body) + when(m.Truncated, "...")
}

func priorityOf(m api.Message) uint8 { return *cmp.Or(m.Priority, new(uint8(4))) }
