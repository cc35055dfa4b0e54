package fleet

import (
	"bytes"
	"slices"
	"testing"

	"jmsgate/semantics"
)

func encodeAll[T any](batch []T, put func([]byte, *T) []byte) (payload []byte) {
	for i := range batch {
		payload = put(payload, &batch[i])
	}
	return payload
}

func survives[T any](t *testing.T, payload []byte, cut func([]byte) (T, []byte, error), put func([]byte, *T) []byte, same func(a, b T) bool) {
	first, err := cutAll(nil, payload, cut)
	if err != nil {
		return
	}
	if second, err := cutAll(nil, encodeAll(first, put), cut); err != nil || !slices.EqualFunc(first, second, same) {
		t.Fatalf("%v came back as %v, %v", first, second, err)
	}
}

func FuzzFrame(f *testing.F) {
	f.Add(encodeAll([]semantics.Notice{delivery(300, 5), {Kind: 2, Text: "gone"}}, appendNotice))
	f.Add(encodeAll([]semantics.Order{{Verb: 1, Tag: 1 << 40, Arg: 7}}, appendOrder))
	f.Fuzz(func(t *testing.T, payload []byte) {
		survives(t, payload, cutNotice, appendNotice, sameNotice)
		survives(t, payload, cutOrder, appendOrder, func(a, b semantics.Order) bool { return a == b })
	})
}

func TestANoticeThatIsCutShortIsRefused(t *testing.T) {
	whole := appendNotice(nil, new(delivery(300, 5)))
	for size := 1; size < len(whole); size++ {
		if _, err := cutAll(nil, whole[:size], cutNotice); err == nil {
			t.Errorf("took %d of %d bytes", size, len(whole))
		}
	}
}

func TestAHugeFrameIsRefusedByItsHeader(t *testing.T) {
	if payload, err := readFrame(bytes.NewReader([]byte{255, 255, 255, 255})); payload != nil || err == nil {
		t.Fatalf("got %d bytes, %v", len(payload), err)
	}
}
