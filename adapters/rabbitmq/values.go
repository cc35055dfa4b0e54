package rabbitmq

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"jmsgate/semantics/selector"
)

func nativeValue(v selector.Value) any {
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

// propertyValue widens unsigned numbers, which JMS lacks.
func propertyValue(field any) selector.Value {
	switch v := field.(type) {
	case nil:
		return selector.Value{}
	case string:
		return selector.UntypedValue([]byte(v))
	case []byte:
		return selector.UntypedValue(v)
	case bool:
		return selector.BoolValue(v)
	case int8:
		return selector.ByteValue(v)
	case uint8:
		return selector.ShortValue(int16(v))
	case int16:
		return selector.ShortValue(v)
	case uint16:
		return selector.IntValue(int32(v))
	case int32:
		return selector.IntValue(v)
	case uint32:
		return selector.LongValue(int64(v))
	case int64:
		return selector.LongValue(v)
	case float32:
		return selector.FloatValue(v)
	case float64:
		return selector.DoubleValue(v)
	case amqp.Decimal:
		return selector.DoubleValue(float64(v.Value) / math.Pow10(int(v.Scale)))
	case time.Time:
		return selector.LongValue(v.UnixMilli())
	}
	text, err := json.Marshal(field)
	if err != nil { // it holds a NaN, or a time out of range
		text = fmt.Append(nil, field)
	}
	return selector.StringValue(text)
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
