package stomp

import (
	"fmt"

	"jmsgate/gateway/dialect"
	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
)

// readHeaders sorts a frame's headers by role, and appends its properties to others.
func readHeaders(hs *dialect.Headers, f *frame.Frame, spellings dialect.Spellings, others []*frame.Header) ([]*frame.Header, error) {
	for i := range f.Headers {
		if property, err := hs.Add((*dialect.Pair)(&f.Headers[i]), spellings); err != nil {
			return others, err
		} else if property {
			others = append(others, &f.Headers[i])
		}
	}
	return others, nil
}

// headerOf is for a header that has one spelling.
func headerOf(f *frame.Frame, name string) dialect.Header {
	for i := range f.Headers {
		if string(f.Headers[i].Name) == name {
			return dialect.Header{Pair: (*dialect.Pair)(&f.Headers[i])}
		}
	}
	return dialect.Header{}
}

// statedKind is what Artemis's type headers say of a name with no prefix, or 0.
func statedKind(h dialect.Header) (semantics.Kind, error) {
	switch {
	case !h.Present():
		return 0, nil
	case h.Is("ANYCAST"):
		return semantics.Queue, nil
	case h.Is("MULTICAST"):
		return semantics.Topic, nil
	}
	return 0, h.Bad("ANYCAST or MULTICAST")
}

// maxIDLength bounds the ids of subscriptions and transactions, which a connection keeps.
const maxIDLength = 1024

func checkID(what string, length int) error {
	if length > maxIDLength {
		return fmt.Errorf("the %s id has %d bytes; the limit is %d", what, length, maxIDLength)
	}
	return nil
}

func missingHeader(f *frame.Frame, name string) error {
	return fmt.Errorf("%s needs the header %s", f.Command, name)
}
