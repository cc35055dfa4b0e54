package semantics

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

const (
	repeatVersion = 1
	// maxRepeatsAtOnce bounds the copies of a message that has no period between them.
	maxRepeatsAtOnce = 100_000
	// Forever is the Times of a Repeat that has no end.
	Forever = -1
)

// Repeat has a message sent again and again, as ActiveMQ's scheduler does. Times are in milliseconds.
type Repeat struct {
	// Times is the number of copies after the first, each Period after the last.
	Times, Period int64
	// Cron, if set, starts all that anew, Delay after each time that it names, for ever.
	Cron  string
	Delay int64
}

func (r Repeat) repeats() bool { return r.Times != 0 || r.Cron != "" }

func (r Repeat) check() error {
	switch {
	case r.Times < Forever || r.Period < 0 || r.Period > math.MaxInt64/4:
		return errorOf(ErrInvalid, "a message cannot be repeated %d times, every %d ms", r.Times, r.Period)
	case r.Period == 0 && (r.Times == Forever || r.Times > maxRepeatsAtOnce):
		return errorOf(ErrLimit, "a message with no period is repeated %d times at most", maxRepeatsAtOnce)
	}
	return nil
}

// NextRound is when Cron next starts the copies, after now, in the gateway's time zone.
func (r Repeat) NextRound(now int64) (int64, error) {
	if len(strings.Fields(r.Cron)) != 5 || strings.Contains(r.Cron, "=") { // the library would take a time zone too
		return 0, errorOf(ErrInvalid, "the cron line %.80q must have five fields: minute, hour, day, month and weekday", r.Cron)
	}
	times, err := cron.ParseStandard(r.Cron)
	if err != nil {
		return 0, errorOf(ErrInvalid, "the cron line %.80q: %w", r.Cron, err)
	}
	next := times.Next(time.UnixMilli(now))
	if next.IsZero() {
		return 0, errorOf(ErrInvalid, "the cron line %.80q names no time to come", r.Cron)
	}
	return next.UnixMilli() + min(max(r.Delay, 0), math.MaxInt64/4), nil
}

// series is the part of a delayed message's head that says how it goes on.
type series struct {
	Repeat
	// left counts the copies to come in this round, and sent those so far in all.
	left, sent int64
}

func (s *series) numbers() [5]*int64 {
	return [...]*int64{&s.Times, &s.Period, &s.Delay, &s.left, &s.sent}
}

func (s series) encode() []byte {
	out := []byte{repeatVersion}
	for _, n := range s.numbers() {
		out = binary.LittleEndian.AppendUint64(out, uint64(*n))
	}
	return append(out, s.Cron...)
}

func decodeSeries(b []byte) (s series, ok bool) {
	if len(b) <= 8*len(s.numbers()) || b[0] != repeatVersion {
		return s, false
	}
	b = b[1:]
	for _, n := range s.numbers() {
		*n, b = int64(binary.LittleEndian.Uint64(b)), b[8:]
	}
	s.Cron = string(b)
	return s, true
}

func (m *Message) repeats() bool { return m.field(fieldSeries) != nil }

// splitSeries returns the copy of a repeated message that is due, and what stands for the
// rest, if any. Times that have passed meanwhile are not made up in a burst.
func splitSeries(m *Message, now int64) (due, rest *Message) {
	var d Draft
	m.Unpack(&d)
	s, ok := decodeSeries(d.series)
	first := d
	if first.series = nil; s.sent > 0 {
		first.ID = fmt.Appendf(nil, "%s-%d", d.ID, s.sent)
	}
	due = &Message{head: first.AppendHead(nil), body: m.body}

	next := d.DeliveryTime + s.Period
	switch {
	case !ok || s.left == 0 && s.Cron == "":
		return due, nil
	case s.left == 0:
		var err error
		if next, err = s.NextRound(max(now, d.DeliveryTime)); err != nil {
			return due, nil
		}
		s.left = s.Times
	case s.left > 0:
		s.left--
	}
	if next < now {
		next = now + s.Period
	}
	if d.Expiration != 0 {
		d.Expiration += min(next-d.DeliveryTime, math.MaxInt64-d.Expiration)
	}
	s.sent++
	d.DeliveryTime, d.series = next, s.encode()
	return due, &Message{head: d.AppendHead(nil), body: m.body}
}
