package stomp

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"

	"jmsgate/gateway/dialect"
	"jmsgate/gateway/stomp/frame"
	"jmsgate/semantics"
)

// readSubscriptionHeaders sorts the headers of a SUBSCRIBE or UNSUBSCRIBE by role.
func readSubscriptionHeaders(hs *dialect.Headers, f *frame.Frame) error {
	for i := range f.Headers {
		if _, err := hs.Add((*dialect.Pair)(&f.Headers[i]), dialect.OnSubscribe); err != nil {
			return err
		}
	}
	return nil
}

var nameSeed = maphash.MakeSeed()

// readMessageHeaders sorts the headers of a SEND or MESSAGE by role, and makes properties of the
// rest: the first of each name. One that no sender may use is among them, and is reported too.
func readMessageHeaders(d *semantics.Draft, hs *dialect.Headers, f *frame.Frame) (unsupported error) {
	// seen has a bit for the hash of each name, so few names are searched for.
	var seen [64]uint64
	for i := range f.Headers {
		h := &f.Headers[i]
		if property, err := hs.Add((*dialect.Pair)(h), dialect.OnSend); err != nil {
			unsupported = cmp.Or(unsupported, err)
		} else if !property {
			continue
		}
		hash := maphash.Bytes(nameSeed, h.Name)
		word, bit := &seen[hash/64%uint64(len(seen))], uint64(1)<<(hash%64)
		if *word&bit == 0 || !hasProperty(d, h.Name) {
			*word |= bit
			d.Properties = append(d.Properties, textProperty(h.Name, h.Value))
		}
	}
	return unsupported
}

func hasProperty(d *semantics.Draft, name []byte) bool {
	return slices.ContainsFunc(d.Properties, func(p semantics.Property) bool { return bytes.Equal(p.Name, name) })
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
