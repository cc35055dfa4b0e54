package bench

import (
	"bytes"
	"fmt"

	"jmsgate/gateway/stomp/frame"
)

// A property's name and value end in the same number.
const (
	propertyName  = "property"
	propertyValue = "the value of "
)

func appendProperties(dst []byte, count int) []byte {
	for i := range count {
		dst = fmt.Appendf(dst, "%s%d:%s%[2]d\n", propertyName, i, propertyValue)
	}
	return dst
}

// checkProperties takes them in any order, in one pass.
func checkProperties(f *frame.Frame, s stamp, count int) error {
	intact := 0
	for _, header := range f.Headers {
		if number, is := bytes.CutPrefix(header.Name, []byte(propertyName)); is {
			if rest, is := bytes.CutPrefix(header.Value, []byte(propertyValue)); is && bytes.Equal(rest, number) {
				intact++
			}
		}
	}
	if intact != count {
		return fmt.Errorf("%w: %v came with %d of its %d properties", ErrCorrupt, s, intact, count)
	}
	return nil
}
