// Package message turns AMQP messages into the gateway's own and back, by the AMQP
// JMS mapping. A draft has one canonical AMQP encoding, and Draft.Original says only
// where the sender's differed. So the bare message comes back byte for byte, and
// what the gateway has changed since, as in a dead letter, shows.
package message

import (
	"encoding/binary"

	"jmsgate/semantics/sized"
)

// originalVersion covers the canonical encoding too, since what is stored relies on it.
const originalVersion = 1

// The flags of an original.
const (
	// The sender had these annotations, which are made again from the draft.
	hadTypeAnnotation = 1 << iota
	hadToAnnotation
	hadReplyAnnotation

	hadProperties
	hadApplicationProperties
	hadNoBody
	// encodedBody says that the draft's body is whole sections, and not their content.
	encodedBody
)

// The tags of an original's items. Those below fieldCount are fields of the properties section.
const (
	// An opening is a section's descriptor and the format code that follows it.
	propertiesOpening = fieldCount + iota
	applicationOpening
	bodyOpening
	// otherAnnotations is the number of keys and values, and then those.
	otherAnnotations
	// exactProperties are keys and values, in the order of the draft's properties.
	exactProperties
	// dataSections has the opening and the size of each, if there are several.
	dataSections
	footerSection
	tagCount
)

// original is stored as its version, flags, fields and underived, and then a tag and
// a sized string for each item.
type original struct {
	flags byte
	// fields is the length of the properties section's list.
	fields byte
	// underived has a bit for each field that is not made from the draft.
	underived uint16
	items     [tagCount][]byte
}

const originalFixedSize = 5

func (o *original) has(flag byte) bool     { return o.flags&flag != 0 }
func (o *original) derives(field int) bool { return o.underived&(1<<field) == 0 }

func (o *original) append(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint16(append(dst, originalVersion, o.flags, o.fields), o.underived)
	for tag, item := range o.items {
		if len(item) > 0 {
			dst = sized.Append(append(dst, byte(tag)), item)
		}
	}
	return dst
}

// read returns false, and asks for the canonical encoding, if there is no original that it can read.
func (o *original) read(stored []byte) bool {
	if len(stored) >= originalFixedSize && stored[0] == originalVersion && stored[2] <= fieldCount {
		*o = original{flags: stored[1], fields: stored[2], underived: binary.LittleEndian.Uint16(stored[3:])}
		rest := stored[originalFixedSize:]
		for len(rest) > 0 && rest[0] < tagCount {
			o.items[rest[0]], rest = sized.Cut(rest[1:])
		}
		if rest != nil && len(rest) == 0 {
			return true
		}
	}
	*o = original{flags: hadTypeAnnotation | hadToAnnotation | hadReplyAnnotation | hadProperties, fields: fieldCount}
	return false
}
