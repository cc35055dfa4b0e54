package rabbitmq

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/adapters/internal/envelope"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

func nativeValue(p semantics.Property) any {
	v := p.Value
	switch number := math.Float64frombits(v.Bits); v.Kind {
	case selector.Null:
		return nil
	case selector.Bool:
		return v.Bits != 0
	case selector.Byte:
		return int8(v.Bits)
	case selector.Short:
		return int16(v.Bits)
	case selector.Int:
		return int32(v.Bits)
	case selector.Long:
		return int64(v.Bits)
	case selector.Float, selector.Double:
		if math.IsNaN(number) || math.IsInf(number, 0) { // Erlang has no such floats
			return string(v.AppendText(nil))
		}
		if v.Kind == selector.Float {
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
		v.Kind, v.Text = selector.Untyped, envelope.Text([]byte(field))
	case []byte:
		v.Kind, v.Text = selector.Untyped, envelope.Text(field)
	case bool:
		if v.Kind = selector.Bool; field {
			v.Bits = 1
		}
	case int8:
		v.Kind, v.Bits = selector.Byte, uint64(field)
	case uint8:
		v.Kind, v.Bits = selector.Short, uint64(field)
	case int16:
		v.Kind, v.Bits = selector.Short, uint64(field)
	case uint16:
		v.Kind, v.Bits = selector.Int, uint64(field)
	case int32:
		v.Kind, v.Bits = selector.Int, uint64(field)
	case uint32:
		v.Kind, v.Bits = selector.Long, uint64(field)
	case int64:
		v.Kind, v.Bits = selector.Long, uint64(field)
	case time.Time:
		v.Kind, v.Bits = selector.Long, uint64(field.UnixMilli())
	case float32:
		v.Kind, v.Bits = selector.Float, math.Float64bits(float64(field))
	case float64:
		v.Kind, v.Bits = selector.Double, math.Float64bits(field)
	case amqp.Decimal:
		v.Kind, v.Bits = selector.Double, math.Float64bits(float64(field.Value)/math.Pow10(int(field.Scale)))
	default:
		v.Kind, v.Text = selector.String, nestedText(field)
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
