package admin

import (
	"bytes"
	"testing"

	"jmsgate/gateway/admin/api"
	"jmsgate/semantics"
)

// Whatever message an export is found to hold comes through another export unchanged.
func FuzzExport(f *testing.F) {
	const header = `{"header":{"format":"jmsgate-export","version":1}}` + "\n"
	marked := semantics.Draft{Original: []byte("\x01amqp"), AmbiguousID: true, DestinationKind: semantics.Queue, DestinationName: []byte("a")}
	var line bytes.Buffer
	_ = api.NewEncoder(&line).Encode(api.Record{Delayed: storedOf(semantics.Exported{Message: marked.Message(), Delayed: true})})
	f.Add(header + line.String())
	f.Add(header + `{"message":{"queue":"/queue/a","type":"","body":{"base64":"/w=="},"properties":[{"name":"f","type":"float","value":"1e-40"}]}}`)
	f.Add("\ufeff" + header + `{"subscription":{"name":"s","topic":"/topic/>"}}` + "\r\n" + `{"end":{"messages":0}}`)
	f.Fuzz(func(t *testing.T, export string) {
		source := itemSource{body: bytes.NewBufferString(export), maxLine: 1 << 16}
		for item := range source.all {
			if item.Message == nil {
				continue
			}
			var text bytes.Buffer
			var stored api.Stored
			if err := api.NewEncoder(&text).Encode(storedOf(item)); err != nil {
				t.Fatal(err)
			}
			if err := decodeJSON(text.Bytes(), &stored); err != nil {
				t.Fatal(err)
			}
			again, err := itemOfStored(&stored, item.Delayed)
			if err != nil || !bytes.Equal(again.Message.Head(), item.Message.Head()) || !bytes.Equal(again.Message.Body(), item.Message.Body()) {
				t.Fatalf("%s did not come back the same: %v", &text, err)
			}
		}
	})
}
