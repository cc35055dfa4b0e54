package embedded

import (
	"encoding/binary"
	"math/bits"

	"jmsgate/semantics/sized"
)

// Values are made of unsigned varints, and of byte strings that follow their length.

func appendNumbers(dst []byte, numbers ...uint64) []byte {
	for _, number := range numbers {
		dst = binary.AppendUvarint(dst, number)
	}
	return dst
}

func numberSize(number uint64) int { return (bits.Len64(number|1) + 6) / 7 }

func sizedSize(value []byte) int { return numberSize(uint64(len(value))) + len(value) }

// parser takes a value apart. After an error it has no more, and returns zeros.
type parser struct {
	rest []byte
	err  error
}

func (p *parser) more() bool { return len(p.rest) > 0 }

func (p *parser) fail() { p.rest, p.err = nil, errDamaged }

func (p *parser) number() uint64 {
	number, size := binary.Uvarint(p.rest)
	if size <= 0 {
		p.fail()
		return 0
	}
	p.rest = p.rest[size:]
	return number
}

func (p *parser) sized() (value []byte) {
	if value, p.rest = sized.Cut(p.rest); p.rest == nil {
		p.fail()
	}
	return value
}

// finish returns the first error, and takes bytes that are left over for one.
func (p *parser) finish() error {
	if p.more() {
		p.fail()
	}
	return p.err
}
