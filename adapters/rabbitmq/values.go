package rabbitmq

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/adapters/internal/envelope"
	"jmsgate/semantics"
)

// The stored kinds of a property, as docs/storage.md numbers them.
const (
	nullKind = iota
	boolKind
	byteKind
	shortKind
	intKind
	longKind
	floatKind
	doubleKind
	stringKind
	untypedKind
)

func nativeValue(p semantics.Property) any {
	v := p.Value
	switch number := math.Float64frombits(v.Bits); v.Kind {
	case nullKind:
		return nil
	case boolKind:
		return v.Bits != 0
	case byteKind:
		return int8(v.Bits)
	case shortKind:
		return int16(v.Bits)
	case intKind:
		return int32(v.Bits)
	case longKind:
		return int64(v.Bits)
	case floatKind, doubleKind:
		if math.IsNaN(number) || math.IsInf(number, 0) { // Erlang has no such floats
			return string(v.AppendText(nil))
		}
		if v.Kind == floatKind {
			return float32(number)
		}
		return number
	}
	return string(v.Text)
}

// propertyOf widens unsigned numbers, which JMS lacks.
func propertyOf(name string, field any) semantics.Property {
	p := semantics.Property{Name: []byte(name)}
	switch v := &p.Value; field := field.(type) {
	case nil:
	case string:
		v.Kind, v.Text = untypedKind, envelope.Text([]byte(field))
	case []byte:
		v.Kind, v.Text = untypedKind, envelope.Text(field)
	case bool:
		if v.Kind = boolKind; field {
			v.Bits = 1
		}
	case int8:
		v.Kind, v.Bits = byteKind, uint64(field)
	case uint8:
		v.Kind, v.Bits = shortKind, uint64(field)
	case int16:
		v.Kind, v.Bits = shortKind, uint64(field)
	case uint16:
		v.Kind, v.Bits = intKind, uint64(field)
	case int32:
		v.Kind, v.Bits = intKind, uint64(field)
	case uint32:
		v.Kind, v.Bits = longKind, uint64(field)
	case int64:
		v.Kind, v.Bits = longKind, uint64(field)
	case time.Time:
		v.Kind, v.Bits = longKind, uint64(field.UnixMilli())
	case float32:
		v.Kind, v.Bits = floatKind, math.Float64bits(float64(field))
	case float64:
		v.Kind, v.Bits = doubleKind, math.Float64bits(field)
	case amqp.Decimal:
		v.Kind, v.Bits = doubleKind, math.Float64bits(float64(field.Value)/math.Pow10(int(field.Scale)))
	default:
		v.Kind, v.Text = stringKind, nestedText(field)
	}
	return p
}

func nestedText(field any) []byte {
	text, err := json.Marshal(field)
	if err != nil { // it holds a NaN, or a time out of range
		return fmt.Append(nil, field)
	}
	return text
}

// fieldSize is at least the bytes that a value takes on the wire.
func fieldSize(field any) int {
	const tagAndLength = 5
	size := tagAndLength
	switch v := field.(type) {
	case string:
		size += len(v)
	case []byte:
		size += len(v)
	case []any:
		for _, item := range v {
			size += fieldSize(item)
		}
	case amqp.Table:
		for name, item := range v {
			size += 1 + len(name) + fieldSize(item)
		}
	default:
		size = 9
	}
	return size
}
