package semantics

import (
	"testing"

	"jmsgate/semantics/selector"
)

func TestAMessageIsEncodedIntoExactlyItsRoom(t *testing.T) {
	for _, size := range []int{0, 1, 127, 128, 16383, 16384} {
		text := make([]byte, size)
		d := Draft{ID: text, Body: text, Properties: []Property{{text, selector.StringValue(text)}, {text, selector.IntValue(1)}}}
		if m := d.Message(); d.headSize() != len(m.Head()) || cap(m.Body()) != size {
			t.Errorf("with %d bytes: the head has %d, not %d, and the body has room for %d", size, len(m.Head()), d.headSize(), cap(m.Body()))
		}
	}
}
