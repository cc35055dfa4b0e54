package selector

import (
	"math"
	"strconv"
)

// Kind is the type of a Value.
type Kind uint8

// These numbers are stored on disk. Never change or reuse one.
const (
	Null    Kind = 0
	Bool    Kind = 1
	Byte    Kind = 2
	Short   Kind = 3
	Int     Kind = 4
	Long    Kind = 5
	Float   Kind = 6
	Double  Kind = 7
	String  Kind = 8
	Untyped Kind = 9 // text that converts to what a selector needs, such as a STOMP header
)

var kindNames = [...]string{"null", "boolean", "byte", "short", "int", "long", "float", "double", "string", "untyped"}

// String returns the name of the kind, as Java spells it where Java has one.
func (k Kind) String() string {
	if int(k) < len(kindNames) {
		return kindNames[k]
	}
	return "kind " + strconv.Itoa(int(k))
}

func (k Kind) isInteger() bool { return Byte <= k && k <= Long }
func (k Kind) isNumber() bool  { return Byte <= k && k <= Double }
func (k Kind) isText() bool    { return k == String || k == Untyped }

// Value is a message property or header. The zero Value is Null.
type Value struct {
	Kind Kind
	// Bits holds a Bool as 0 or 1, an integer as uint64(int64(n)), and both a
	// Float and a Double as math.Float64bits.
	Bits uint64
	// Text holds a String or Untyped value. This package never changes or keeps it.
	Text []byte
}

// BoolValue returns a JMS boolean.
func BoolValue(b bool) Value {
	if b {
		return Value{Kind: Bool, Bits: 1}
	}
	return Value{Kind: Bool}
}

// ByteValue returns a JMS byte.
func ByteValue(n int8) Value { return Value{Kind: Byte, Bits: uint64(n)} }

// ShortValue returns a JMS short.
func ShortValue(n int16) Value { return Value{Kind: Short, Bits: uint64(n)} }

// IntValue returns a JMS int.
func IntValue(n int32) Value { return Value{Kind: Int, Bits: uint64(n)} }

// LongValue returns a JMS long.
func LongValue(n int64) Value { return Value{Kind: Long, Bits: uint64(n)} }

// FloatValue returns a JMS float.
func FloatValue(f float32) Value { return Value{Kind: Float, Bits: math.Float64bits(float64(f))} }

// DoubleValue returns a JMS double.
func DoubleValue(f float64) Value { return Value{Kind: Double, Bits: math.Float64bits(f)} }

// StringValue returns a JMS string that shares text's bytes.
func StringValue(text []byte) Value { return Value{Kind: String, Text: text} }

// UntypedValue returns untyped text that shares text's bytes.
func UntypedValue(text []byte) Value { return Value{Kind: Untyped, Text: text} }

// AppendText appends the value as plain text, the form that a STOMP header
// carries. Null appends nothing.
func (v Value) AppendText(dst []byte) []byte {
	switch v.Kind {
	case Bool:
		return strconv.AppendBool(dst, v.Bits != 0)
	case Byte, Short, Int, Long:
		return strconv.AppendInt(dst, int64(v.Bits), 10)
	case Float:
		return appendFloat(dst, math.Float64frombits(v.Bits), 32)
	case Double:
		return appendFloat(dst, math.Float64frombits(v.Bits), 64)
	case String, Untyped:
		return append(dst, v.Text...)
	}
	return dst
}

// appendFloat writes text that Java's Double.valueOf reads back. A whole number
// keeps its ".0", so that it still divides as a float once it is untyped.
func appendFloat(dst []byte, f float64, bitSize int) []byte {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size >= 1e21 || (size < 1e-6 && size != 0):
		return strconv.AppendFloat(dst, f, 'E', -1, bitSize)
	}
	dst = strconv.AppendFloat(dst, f, 'f', -1, bitSize)
	if f == math.Trunc(f) {
		dst = append(dst, ".0"...)
	}
	return dst
}
