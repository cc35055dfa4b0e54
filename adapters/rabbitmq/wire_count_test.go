package rabbitmq

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"testing"
	"testing/iotest"
)

func wireFrame(kind byte, payload string) []byte {
	header := binary.BigEndian.AppendUint32([]byte{kind, 0, 1}, uint32(len(payload)))
	return slices.Concat(header, []byte(payload), []byte{0xce})
}

func deliverTo(tag string) string {
	return basicDeliver + string([]byte{byte(len(tag))}) + tag + "rest"
}

func FuzzWireCount(f *testing.F) {
	f.Add(wireFrame(methodFrame, deliverTo("mine-1")))
	f.Add(wireFrame(methodFrame, basicDeliver+"\xff"))
	f.Add([]byte("AMQP\x00\x00\x09\x01"))
	f.Fuzz(func(t *testing.T, data []byte) {
		const bodyFrame = 3
		delivery := wireFrame(methodFrame, deliverTo("mine-1"))
		whole := slices.Concat(delivery, wireFrame(bodyFrame, string(data)), wireFrame(methodFrame, deliverTo("other")), delivery)
		w := newWireCount(bufio.NewReader(iotest.OneByteReader(bytes.NewReader(whole))))
		tag := w.track("mine")
		if got, err := io.ReadAll(w); err != nil || !bytes.Equal(got, whole) || w.deliveries(tag) != 2 || len(w.byTag) != 1 {
			t.Errorf("%d of %d bytes passed, with the counts %v: %v", len(got), len(whole), w.byTag, err)
		}
		if got, _ := io.ReadAll(newWireCount(bufio.NewReader(bytes.NewReader(data)))); !bytes.HasPrefix(data, got) {
			t.Errorf("%q became %q", data, got)
		}
	})
}
