package pipe

import (
	"strconv"
	"testing"
)

// The server in this test sends whenever it has credit.
func TestACountedReceiveIsSentExactlyItsCount(t *testing.T) {
	for _, count := range []int{1, 2, 199, 200, 201, 777, 50_000, 123_457} {
		w := newAckWindow(count)
		for sent := w.prefetch; w.printed < sent; {
			w.add(strconv.Itoa(w.printed + 1))
			if acknowledged, err := strconv.Atoi(w.takeEarly()); err == nil {
				sent = acknowledged + w.prefetch
			}
		}
		if last := w.takeAll(); w.printed != count || last != strconv.Itoa(count) {
			t.Errorf("count %d: was sent %d, and acknowledges up to %q", count, w.printed, last)
		}
	}
}

func TestLeavingEarlyAcknowledgesTheLastPrintedMessageOnce(t *testing.T) {
	w := newAckWindow(0)
	w.add("a")
	w.add("b")
	if first, second := w.takeAll(), w.takeAll(); first != "b" || second != "" {
		t.Errorf("acknowledged %q and then %q", first, second)
	}
}
