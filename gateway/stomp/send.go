package stomp

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

// sender is what a connection keeps from one SEND to the next, to allocate nothing.
type sender struct {
	draft  semantics.Draft
	others []*frame.Header
	// to is the destination that was last written as toText.
	to     semantics.Destination
	toText string
}

func (c *connection) send(f *frame.Frame) (err error) {
	s := &c.sender
	var hs headers
	if s.others, err = hs.read(f, sendSpellings, s.others[:0]); err != nil {
		return err
	}
	if err := s.resolve(f, &hs); err != nil {
		return err
	}
	tx, err := c.transaction(hs[transaction].bytes())
	if err != nil {
		return err
	}
	d := &s.draft
	// The draft must not keep the reader's buffer, which may be a large one, alive.
	defer d.Reset()
	d.Persistent = !hs[persistent].is("false")
	d.CorrelationID, d.ReplyTo = hs[correlationID].bytes(), hs[replyTo].bytes()
	if isTemporary(d.ReplyTo) {
		// Otherwise the error would go to whoever answers.
		return notSupported("reply-to", string(d.ReplyTo), "temporary destinations")
	}
	d.Type, d.ContentType = hs[messageType].bytes(), hs[contentType].bytes()
	d.Body, d.BodyKind = f.Body, bodyKind(&hs, f.Body)
	d.Properties = appendProperties(d.Properties, s.others)
	level, err := hs[priority].number(semantics.DefaultPriority, wantPriority)
	if err != nil || level < 0 || level > semantics.MaxPriority {
		return hs[priority].bad(wantPriority)
	}
	d.Priority = uint8(level)
	if err := readTimes(d, &hs, c.session.Now()); err != nil {
		return err
	}
	return c.session.Send(s.to, d, tx)
}

const wantPriority = "a whole number from 0 to 9"

func (s *sender) resolve(f *frame.Frame, hs *headers) (err error) {
	typed := hs[destinationType].present()
	if s.toText != "" && string(hs[destination].bytes()) == s.toText && !typed {
		return nil
	}
	s.toText = ""
	if s.to, err = hs.destination(f); err == nil && !typed {
		s.toText = hs[destination].text()
	}
	return err
}

// readTimes takes the earlier of two expiries, and an absolute delay before a relative one.
func readTimes(d *semantics.Draft, hs *headers, now int64) error {
	var times [roleCount]int64
	for _, r := range [...]role{timestamp, expiresAt, expiresAfter, deliverAt, deliverAfter} {
		if !hs[r].present() {
			continue
		}
		n, err := hs[r].number(0, "a whole number of milliseconds")
		if err != nil {
			return err
		}
		if n < 0 && (r == expiresAt || r == expiresAfter) {
			return hs[r].bad("a whole number of milliseconds, and not negative")
		}
		times[r] = min(n, math.MaxInt64-now)
	}
	d.Timestamp, d.Expiration = times[timestamp], times[expiresAt]
	if after := now + times[expiresAfter]; times[expiresAfter] > 0 && (d.Expiration == 0 || after < d.Expiration) {
		d.Expiration = after
	}
	if times[deliverAt] > 0 {
		d.DeliveryTime, d.AudienceWhenDue = times[deliverAt], hs[deliverAt].scheduled
	} else {
		d.DeliveryTime, d.AudienceWhenDue = semantics.DeliveryTimeAfter(now, times[deliverAfter]), hs[deliverAfter].scheduled
	}
	return nil
}

// bodyKind goes by the content type if there is one. Otherwise ActiveMQ's rule
// holds: a content-length means bytes.
func bodyKind(hs *headers, body []byte) semantics.BodyKind {
	text := !hs[contentLength].present()
	switch {
	case hs[bodyType].present():
		text = hs[bodyType].is("text")
	case hs[contentType].present():
		text = isTextual(hs[contentType].Value)
	}
	if text && utf8.Valid(body) {
		return semantics.TextBody
	}
	return semantics.BytesBody
}

func isTextual(contentType []byte) bool {
	mediaType, _, _ := bytes.Cut(contentType, []byte(";"))
	kind, subtype, _ := strings.Cut(string(mediaType), "/")
	syntax := []byte(subtype[strings.LastIndexByte(subtype, '+')+1:])
	return isWord([]byte(kind), "text") || isWord(syntax, "json") || isWord(syntax, "xml")
}

// appendProperties keeps the first of each name.
func appendProperties(dst []semantics.Property, headers []*frame.Header) []semantics.Property {
	const fewHeaders = 32
	var seen map[string]bool
	if len(headers) > fewHeaders {
		seen = make(map[string]bool, len(headers))
	}
	for _, h := range headers {
		var repeated bool
		if seen == nil {
			repeated = slices.ContainsFunc(dst, func(p semantics.Property) bool { return bytes.Equal(p.Name, h.Name) })
		} else {
			repeated, seen[string(h.Name)] = seen[string(h.Name)], true
		}
		if !repeated {
			dst = append(dst, semantics.Property{Name: h.Name, Value: selector.UntypedValue(h.Value)})
		}
	}
	return dst
}
