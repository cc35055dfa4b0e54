package jmsbody

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"jmsgate/gateway/amqp/codec"
)

// maxCommas stands for a limit on values, each of which takes far more memory than its text.
const maxCommas = 500_000

// CheckMap says why body is not the JSON of a map message, which is either in ActiveMQ
// Classic's jms-map-json form or a plain object.
func CheckMap(body []byte) error {
	_, err := MapSection(body)
	return err
}

// MapSection turns the JSON of a map message into an AMQP body section.
func MapSection(body []byte) ([]byte, error) {
	if bytes.Count(body, []byte(",")) > maxCommas {
		return nil, fmt.Errorf("the JSON of a map message may have %d commas", maxCommas)
	}
	var object map[string]any
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	err := decoder.Decode(&object)
	if err == nil && (object == nil || len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0) {
		err = errors.New("it must be one object")
	}
	out := codec.AppendDescriptor(nil, codec.AMQPValue)
	if entries, classic := classicEntries(object); err == nil && classic {
		out, err = appendEntries(out, entries)
	} else if err == nil {
		out = appendValue(out, object)
	}
	if err == nil {
		err = codec.Value(out).Check()
	}
	if err != nil {
		return nil, fmt.Errorf("the body is not the JSON of a map message: %w", err)
	}
	return out, nil
}

// appendValue gives plain JSON its types. A whole number is an int if it fits, since
// JMS reads an int as a long and not the reverse.
func appendValue(out []byte, value any) []byte {
	switch v := value.(type) {
	case bool:
		return codec.AppendBool(out, v)
	case string:
		return codec.AppendString(out, v)
	case json.Number:
		return appendNumber(out, v)
	case []any:
		out, start := codec.BeginCompound(out)
		for _, element := range v {
			out = appendValue(out, element)
		}
		return codec.EndCompound(out, start, codec.List8, len(v))
	case map[string]any:
		out, start := codec.BeginCompound(out)
		for _, key := range slices.Sorted(maps.Keys(v)) {
			out = appendValue(codec.AppendString(out, key), v[key])
		}
		return codec.EndCompound(out, start, codec.Map8, 2*len(v))
	}
	return append(out, codec.Null)
}

func appendNumber(out []byte, number json.Number) []byte {
	switch n, err := number.Int64(); {
	case err != nil:
		f, _ := strconv.ParseFloat(string(number), 64) // out of range is infinite, as in Java
		return codec.AppendFixed(out, codec.Double, math.Float64bits(f))
	case n == int64(int32(n)):
		return codec.AppendInt(out, int32(n))
	default:
		return codec.AppendLong(out, n)
	}
}
