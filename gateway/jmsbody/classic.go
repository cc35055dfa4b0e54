package jmsbody

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"jmsgate/gateway/amqp/codec"
)

// classicEntries recognises what Classic writes through XStream and Jettison:
// {"map":{"entry":[...]}}, where any list of one may lack its brackets and no entries are "".
func classicEntries(object map[string]any) (entries []any, classic bool) {
	if len(object) != 1 {
		return nil, false
	}
	inner := object["map"]
	if list := listOf(inner); len(list) == 1 {
		inner = list[0]
	}
	if holder, ok := inner.(map[string]any); ok && len(holder) == 1 && holder["entry"] != nil {
		return listOf(holder["entry"]), true
	}
	return nil, inner == ""
}

func listOf(value any) []any {
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}

func appendEntries(out []byte, entries []any) ([]byte, error) {
	out, start := codec.BeginCompound(out)
	seen := map[string]bool{}
	for i, entry := range entries {
		key, javaType, value, ok := splitEntry(entry)
		if !ok || seen[key] {
			return nil, fmt.Errorf(`entry %d must be like {"string":["key","text"]} or {"string":"key","int":1}, with a key of its own`, i+1)
		}
		seen[key] = true
		var err error
		if out, err = appendAs(codec.AppendString(out, key), javaType, value); err != nil {
			return nil, fmt.Errorf("the %.20s under the key %.80q: %w", javaType, key, err)
		}
	}
	return codec.EndCompound(out, start, codec.Map8, 2*len(entries)), nil
}

func splitEntry(entry any) (key, javaType string, value any, ok bool) {
	fields, _ := entry.(map[string]any)
	strings := listOf(fields["string"])
	if len(strings) == 0 || len(fields)+len(strings) != 3 {
		return "", "", nil, false
	}
	if key, ok = textOf(strings[0]); len(strings) == 2 {
		return key, "string", strings[1], ok
	}
	for name, field := range fields {
		if name != "string" {
			javaType, value = name, field
		}
	}
	return key, javaType, value, ok
}

// textOf undoes Jettison, which writes a string as a number or boolean if it looks like one.
func textOf(value any) (text string, ok bool) {
	switch value.(type) {
	case nil, []any, map[string]any:
		return "", false
	}
	return fmt.Sprint(value), true
}

var integerTypes = map[string]struct {
	code byte
	bits int
}{"byte": {codec.Byte, 8}, "short": {codec.Short, 16}, "int": {codec.Int, 32}, "long": {codec.Long, 64}}

func appendAs(out []byte, javaType string, value any) ([]byte, error) {
	switch javaType {
	case "null":
		return append(out, codec.Null), nil
	case "list", "map":
		return appendValue(out, value), nil
	}
	if list := listOf(value); len(list) == 1 {
		value = list[0]
	}
	text, ok := textOf(value)
	if !ok {
		return nil, errors.New("it must be a string, number or boolean")
	}
	return appendParsed(out, javaType, text)
}

func appendParsed(out []byte, javaType, text string) ([]byte, error) {
	switch javaType {
	case "string":
		return codec.AppendString(out, text), nil
	case "boolean":
		b, err := strconv.ParseBool(text)
		return codec.AppendBool(out, b), errors.Unwrap(err)
	case "float":
		f, err := strconv.ParseFloat(text, 32)
		return codec.AppendFixed(out, codec.Float, uint64(math.Float32bits(float32(f)))), errors.Unwrap(err)
	case "double":
		f, err := strconv.ParseFloat(text, 64)
		return codec.AppendFixed(out, codec.Double, math.Float64bits(f)), errors.Unwrap(err)
	case "byte-array":
		data, err := base64.StdEncoding.DecodeString(text)
		return codec.AppendBinary(out, data), err
	case "char":
		if utf8.RuneCountInString(text) != 1 {
			return nil, errors.New("it must be one character")
		}
		return codec.AppendFixed(out, codec.Char, uint64([]rune(text)[0])), nil
	}
	integer, ok := integerTypes[javaType]
	if !ok {
		return nil, errors.New("a map message has no such type")
	}
	n, err := strconv.ParseInt(text, 10, integer.bits)
	return codec.AppendFixed(out, integer.code, uint64(n)), errors.Unwrap(err)
}
