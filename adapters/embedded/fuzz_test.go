package embedded

import (
	"reflect"
	"strings"
	"testing"

	"jmsgate/adapters/adaptertest"
	"jmsgate/adapters/internal/cursor"
	"jmsgate/semantics"
)

var sampleEntries = []semantics.Entry{
	{Message: adaptertest.NonPersistent("a", 0)},
	{Message: adaptertest.NonPersistent("b", 200)},
	{Message: adaptertest.Message("c", 9*kib), Handle: semantics.Handle{Token: 300}},
}

func FuzzChunk(f *testing.F) {
	f.Add(uint64(2), appendChunk(nil, sampleEntries))
	f.Add(uint64(cursor.PageSize), appendChunk(nil, sampleEntries))
	f.Fuzz(func(t *testing.T, last uint64, value []byte) {
		var c chunk
		if c.parse(last, value) != nil {
			return
		}
		if c.end() != last+1 || cursor.PageStart(c.first) != cursor.PageStart(last) {
			t.Fatalf("a chunk that ends at %d has %d messages from %d", last, len(c.messages), c.first)
		}
		for _, stored := range c.messages {
			if message, err := semantics.DecodeMessage(stored.head, stored.body); err == nil && stored.bodyID == 0 && !message.HasBody() {
				t.Fatal("a message has no body, and names none")
			}
		}
	})
}

func FuzzList(f *testing.F) {
	f.Add(uint64(2), appendList(nil, sampleEntries, isTransient))
	f.Add(uint64(2), appendList(nil, sampleEntries, holdsBody))
	f.Fuzz(func(t *testing.T, last uint64, value []byte) {
		runs, err := parseList(nil, last, value)
		for _, r := range runs {
			if err == nil && (r.first < cursor.PageStart(last) || r.first > last || r.count > last-r.first+1) {
				t.Fatalf("the run %+v is outside the chunk that ends at %d", r, last)
			}
		}
	})
}

// FuzzSmallValues checks that what parses, parses the same when it is written again.
func FuzzSmallValues(f *testing.F) {
	f.Add(appendNumbers(nil, 1, 2, 1<<40))
	f.Add(appendNumbers(nil, 1, 90000, 3, 4096, 12345))
	f.Fuzz(func(t *testing.T, value []byte) {
		roundTrip(t, value, parseUndo, undo.encode)
		roundTrip(t, value, parseHolders, func(h holders) []byte { return h.appendTo(nil) })
		roundTrip(t, value, parseAttempts, func(a semantics.Attempts) []byte {
			return appendNumbers(nil, uint64(a.Deliveries), uint64(a.Failures), uint64(a.RetryAt))
		})
	})
}

func roundTrip[T any](t *testing.T, value []byte, parse func([]byte) (T, error), encode func(T) []byte) {
	first, err := parse(value)
	if err != nil {
		return
	}
	if second, err := parse(encode(first)); err != nil || !reflect.DeepEqual(first, second) {
		t.Fatalf("%+v came back as %+v, %v", first, second, err)
	}
}

func FuzzFormatFile(f *testing.F) {
	f.Add(formatPrefix + "1\n")
	f.Add(formatPrefix + "11\n")
	f.Fuzz(func(t *testing.T, text string) {
		if checkVersion(text) == nil && (!strings.Contains(text, formatPrefix) || !strings.HasSuffix(strings.TrimSpace(text), "1")) {
			t.Fatalf("%q passed for version 1", text)
		}
	})
}
