// Package codec reads and writes the types, frames and performatives of AMQP 1.0.
// Reading builds nothing: a Value is a slice of the input, and so no claimed
// length can take memory.
package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// The format codes (part 1, §1.6).
const (
	Described  = 0x00
	Null       = 0x40
	True       = 0x41
	False      = 0x42
	Uint0      = 0x43
	Ulong0     = 0x44
	List0      = 0x45
	Ubyte      = 0x50
	Byte       = 0x51
	SmallUint  = 0x52
	SmallUlong = 0x53
	SmallInt   = 0x54
	SmallLong  = 0x55
	Boolean    = 0x56
	Ushort     = 0x60
	Short      = 0x61
	Uint       = 0x70
	Int        = 0x71
	Float      = 0x72
	Char       = 0x73
	Decimal32  = 0x74
	Ulong      = 0x80
	Long       = 0x81
	Double     = 0x82
	Timestamp  = 0x83
	Decimal64  = 0x84
	Decimal128 = 0x94
	UUID       = 0x98
	Binary8    = 0xa0
	String8    = 0xa1
	Symbol8    = 0xa3
	Binary32   = 0xb0
	String32   = 0xb1
	Symbol32   = 0xb3
	List8      = 0xc0
	Map8       = 0xc1
	List32     = 0xd0
	Map32      = 0xd1
	Array8     = 0xe0
	Array32    = 0xf0

	// wide is the bit in which the 32-bit form of a code differs from the 8-bit one.
	wide = 0x10
)

// ErrMalformed marks input that is not AMQP.
var ErrMalformed = errors.New("malformed AMQP")

// Malformed returns an ErrMalformed that names the cause.
func Malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))
}

var errCutShort = Malformed("a value claims more bytes than there are")

// headSizes has, for each format code, the size of the code and what follows it: the
// whole of a fixed value, or else the length. It is 0 for a code that does not exist.
var headSizes = [256]uint8{
	Null: 1, True: 1, False: 1, Uint0: 1, Ulong0: 1, List0: 1,
	Ubyte: 2, Byte: 2, SmallUint: 2, SmallUlong: 2, SmallInt: 2, SmallLong: 2, Boolean: 2,
	Ushort: 3, Short: 3,
	Uint: 5, Int: 5, Float: 5, Char: 5, Decimal32: 5,
	Ulong: 9, Long: 9, Double: 9, Timestamp: 9, Decimal64: 9,
	Decimal128: 17, UUID: 17,
	Binary8: 2, String8: 2, Symbol8: 2, List8: 2, Map8: 2, Array8: 2,
	Binary32: 5, String32: 5, Symbol32: 5, List32: 5, Map32: 5, Array32: 5,
}

// Value is one encoded value, as Cut or an Append function gives it. An empty Value is null.
type Value []byte

// Cut takes the first value off b. It does not look inside a list, map or array; Check does.
func Cut(b []byte) (v Value, rest []byte, err error) {
	end := 0
	// A descriptor's mark stands for two values: the descriptor, and what it describes.
	for wanted, marks := 1, 0; wanted > 0; {
		if end == len(b) {
			return nil, nil, errCutShort
		}
		if b[end] == Described {
			if end, wanted, marks = end+1, wanted+1, marks+1; marks > MaxDepth {
				return nil, nil, errTooDeep
			}
			continue
		}
		size, err := sizeAfter(b[end], b[end+1:])
		if err != nil {
			return nil, nil, err
		}
		end, wanted = end+1+size, wanted-1
	}
	return Value(b[:end:end]), b[end:], nil
}

// sizeAfter is how much of b, which follows a format code, belongs to that value.
func sizeAfter(code byte, b []byte) (int, error) {
	size := int(headSizes[code]) - 1
	switch {
	case size < 0:
		return 0, Malformed("there is no format code %#02x", code)
	case size > len(b):
		return 0, errCutShort
	case code < Binary8:
		return size, nil
	}
	claimed := bigEndian(b[:size])
	if claimed > uint64(len(b)-size) {
		return 0, errCutShort
	}
	return size + int(claimed), nil
}

func bigEndian(b []byte) (n uint64) {
	for _, digit := range b {
		n = n<<8 | uint64(digit)
	}
	return n
}

// Code is the value's format code.
func (v Value) Code() byte {
	if len(v) == 0 {
		return Null
	}
	return v[0]
}

// Type is the format code, but the 8-bit one for a binary, string, symbol, list, map or array.
func (v Value) Type() byte {
	switch code := v.Code(); {
	case code == List0:
		return List8
	case code >= Binary8:
		return code &^ wide
	default:
		return code
	}
}

// IsNull is also true of a field that a list leaves out.
func (v Value) IsNull() bool { return v.Code() == Null }

// Content is what follows the format code and the length, if there is one.
func (v Value) Content() []byte {
	switch code := v.Code(); {
	case code >= Binary8:
		return v[headSizes[code]:]
	case code == Null:
		return nil
	default:
		return v[1:]
	}
}

// Text returns a string or symbol.
func (v Value) Text() (text []byte, ok bool) {
	if t := v.Type(); t != String8 && t != Symbol8 {
		return nil, false
	}
	return v.Content(), true
}

// Is reports whether v is that string or symbol.
func (v Value) Is(want string) bool {
	text, ok := v.Text()
	return ok && string(text) == want
}

// Bool returns a boolean.
func (v Value) Bool() (b, ok bool) {
	code := v.Code()
	return code == True || code == Boolean && v[1] != 0, code == True || code == False || code == Boolean
}

// Unsigned returns an unsigned integer of any width.
func (v Value) Unsigned() (n uint64, ok bool) {
	switch v.Code() {
	case Uint0, Ulong0, Ubyte, SmallUint, SmallUlong, Ushort, Uint, Ulong:
		return bigEndian(v[1:]), true
	}
	return 0, false
}

// Integer returns an integer of any type that fits, or a timestamp.
func (v Value) Integer() (n int64, ok bool) {
	switch v.Code() {
	case Byte, SmallInt, SmallLong, Short, Int, Long, Timestamp:
		unused := 64 - 8*len(v[1:])
		return int64(bigEndian(v[1:])<<unused) >> unused, true
	}
	unsigned, ok := v.Unsigned()
	return int64(unsigned), ok && unsigned <= math.MaxInt64
}

// Described splits a described value. The descriptor is Unknown for any other.
func (v Value) Described() (Descriptor, Value) {
	if v.Code() != Described {
		return Unknown, nil
	}
	if v[1] == SmallUlong {
		return Descriptor(v[2]), v[3:]
	}
	descriptor, rest, _ := Cut(v[1:]) // Cut has been through it before
	if code, ok := descriptor.Unsigned(); ok {
		return Descriptor(code), rest
	}
	name, _ := descriptor.Text()
	if code, ok := descriptorsByName[string(name)]; ok {
		return code, rest
	}
	return Unknown, rest
}

// Float64 is valid for the code Float or Double.
func (v Value) Float64() float64 {
	if v.Code() == Float {
		return float64(math.Float32frombits(binary.BigEndian.Uint32(v[1:])))
	}
	return math.Float64frombits(binary.BigEndian.Uint64(v[1:]))
}
