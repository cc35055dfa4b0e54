package stomp

import (
	"fmt"
	"testing"

	"jmsgate/gateway/dialect"
	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
)

// Among so many names, some are all but sure to share a bit.
func TestOfManyHeadersTheFirstOfEachNameIsAProperty(t *testing.T) {
	const names = frame.DefaultMaxHeaders / 2
	var f frame.Frame
	for i := range 2 * names {
		f.Headers = append(f.Headers, frame.Header{Name: fmt.Append(nil, "p", i%names), Value: fmt.Append(nil, i)})
	}
	var d semantics.Draft
	if err := readMessageHeaders(&d, new(dialect.Headers), &f); err != nil || len(d.Properties) != names {
		t.Fatalf("got %d properties, %v", len(d.Properties), err)
	}
	for i, p := range d.Properties {
		if string(p.Value.Text) != fmt.Sprint(i) {
			t.Fatalf("property %d is %s:%s", i, p.Name, p.Value.Text)
		}
	}
}
