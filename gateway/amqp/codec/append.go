package codec

import (
	"encoding/binary"
	"math"
)

// AppendBool appends a boolean.
func AppendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, True)
	}
	return append(dst, False)
}

// AppendFixed appends a value of up to eight bytes, from the low end of bits.
func AppendFixed(dst []byte, code byte, bits uint64) []byte {
	dst = append(dst, code)
	for shift := 8 * (int(headSizes[code]) - 2); shift >= 0; shift -= 8 {
		dst = append(dst, byte(bits>>shift))
	}
	return dst
}

// AppendUint appends a uint in its shortest form.
func AppendUint(dst []byte, n uint32) []byte {
	return appendUnsigned(dst, uint64(n), Uint0, SmallUint, Uint)
}

// AppendUlong appends a ulong in its shortest form.
func AppendUlong(dst []byte, n uint64) []byte {
	return appendUnsigned(dst, n, Ulong0, SmallUlong, Ulong)
}

func appendUnsigned(dst []byte, n uint64, zero, small, full byte) []byte {
	switch {
	case n == 0:
		return append(dst, zero)
	case n <= math.MaxUint8:
		return append(dst, small, byte(n))
	}
	return AppendFixed(dst, full, n)
}

// AppendInt appends an int in its shortest form.
func AppendInt(dst []byte, n int32) []byte { return appendSigned(dst, int64(n), SmallInt, Int) }

// AppendLong appends a long in its shortest form.
func AppendLong(dst []byte, n int64) []byte { return appendSigned(dst, n, SmallLong, Long) }

func appendSigned(dst []byte, n int64, small, full byte) []byte {
	if n == int64(int8(n)) {
		return append(dst, small, byte(n))
	}
	return AppendFixed(dst, full, uint64(n))
}

// AppendLength begins a binary, string or symbol. An 8-bit code is widened if need be.
func AppendLength(dst []byte, code byte, length int) []byte {
	if code&wide == 0 && length <= math.MaxUint8 {
		return append(dst, code, byte(length))
	}
	return binary.BigEndian.AppendUint32(append(dst, code|wide), uint32(length))
}

// AppendString appends a string in its shortest form.
func AppendString[T ~string | ~[]byte](dst []byte, text T) []byte {
	return append(AppendLength(dst, String8, len(text)), text...)
}

// AppendSymbol appends a symbol in its shortest form.
func AppendSymbol[T ~string | ~[]byte](dst []byte, text T) []byte {
	return append(AppendLength(dst, Symbol8, len(text)), text...)
}

// AppendBinary appends a binary in its shortest form.
func AppendBinary(dst, data []byte) []byte {
	return append(AppendLength(dst, Binary8, len(data)), data...)
}

// AppendDescriptor begins a described value.
func AppendDescriptor(dst []byte, d Descriptor) []byte {
	return AppendUlong(append(dst, Described), uint64(d))
}

// CompoundRoom is what BeginCompound appends.
const CompoundRoom = 9

// BeginCompound leaves room for the start of a list, map or array.
func BeginCompound(dst []byte) (out []byte, start int) {
	return append(dst, make([]byte, CompoundRoom)...), len(dst)
}

// EndCompound completes what BeginCompound began. An 8-bit code is widened if need be.
func EndCompound(out []byte, start int, code byte, count int) []byte {
	content := out[start+CompoundRoom:]
	switch {
	case code == List0 && count == 0:
		return append(out[:start], List0)
	case code == List0:
		code = List8
	}
	if code&wide == 0 && len(content) < math.MaxUint8 && count <= math.MaxUint8 {
		return append(append(out[:start], code, byte(len(content)+1), byte(count)), content...)
	}
	out[start] = code | wide
	binary.BigEndian.PutUint32(out[start+1:], uint32(len(content)+4))
	binary.BigEndian.PutUint32(out[start+5:], uint32(count))
	return out
}

// AppendComposite appends a described list, without its trailing nulls.
func AppendComposite(dst []byte, d Descriptor, fields ...Value) []byte {
	for len(fields) > 0 && fields[len(fields)-1].IsNull() {
		fields = fields[:len(fields)-1]
	}
	return appendItems(AppendDescriptor(dst, d), List0, fields)
}

func appendItems(dst []byte, code byte, items []Value) []byte {
	dst, start := BeginCompound(dst)
	for _, item := range items {
		if dst = append(dst, item...); len(item) == 0 {
			dst = append(dst, Null)
		}
	}
	return EndCompound(dst, start, code, len(items))
}
