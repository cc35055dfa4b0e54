// Package jmsbody turns the bodies of map and stream messages between the two forms
// in which they are stored: the JSON of a STOMP sender, and the body sections of an AMQP one.
package jmsbody

import (
	"encoding/json"
	"math"
	"strconv"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/semantics"
)

// maxJSON is where a conversion gives up, since JSON can be many times the size of AMQP.
const maxJSON = 128 << 20

// IsAMQP tells the two forms apart. A section begins with a byte that JSON never has.
func IsAMQP(body []byte) bool { return len(body) > 0 && body[0] == codec.Described }

// AsJSON returns a map in ActiveMQ Classic's jms-map-json form, and a stream as an array.
// Any other body, and one that is not in AMQP encoding, is returned as it is.
func AsJSON(kind semantics.BodyKind, body []byte) []byte {
	if kind != semantics.MapBody && kind != semantics.StreamBody || !IsAMQP(body) {
		return body
	}
	if out := convert(kind, body); out != nil && len(out) <= maxJSON {
		return out
	}
	return body
}

func convert(kind semantics.BodyKind, body []byte) []byte {
	out := []byte{'['}
	for rest := body; len(rest) > 0; {
		section, after, err := codec.Cut(rest)
		if err != nil || section.Check() != nil {
			return nil
		}
		_, value := section.Described()
		if kind == semantics.MapBody {
			return appendClassicMap(nil, value)
		}
		out, rest = appendElements(out, value), after
	}
	return closeWith(out, ']')
}

// appendClassicMap always lists the entries, though Classic leaves the brackets off a lone one.
func appendClassicMap(out []byte, m codec.Value) []byte {
	out = append(out, `{"map":{"entry":[`...)
	for key, value := range m.Pairs() {
		if len(out) > maxJSON {
			break
		}
		if name := javaType(value); name == "string" {
			out = append(appendKey(append(out, `{"string":[`...), key), ',')
			out = append(appendPlain(out, value), `]},`...)
		} else {
			out = append(appendKey(append(out, `{"string":`...), key), `,"`+name+`":`...)
			out = append(appendTyped(out, value), `},`...)
		}
	}
	return append(closeWith(out, ']'), "}}"...)
}

func appendTyped(out []byte, v codec.Value) []byte {
	if v.IsNull() {
		return append(out, `""`...)
	}
	return appendPlain(out, v)
}

// javaType is Classic's name for the narrowest Java type that holds v.
func javaType(v codec.Value) string {
	switch v.Type() {
	case codec.Null:
		return "null"
	case codec.True, codec.False, codec.Boolean:
		return "boolean"
	case codec.Byte:
		return "byte"
	case codec.Short, codec.Ubyte:
		return "short"
	case codec.Int, codec.SmallInt, codec.Ushort:
		return "int"
	case codec.Float:
		return "float"
	case codec.Double:
		return "double"
	case codec.Char:
		return "char"
	case codec.Binary8:
		return "byte-array"
	case codec.List8, codec.Array8:
		return "list"
	case codec.Map8:
		return "map"
	case codec.Described:
		_, inner := v.Described()
		return javaType(inner)
	}
	if _, ok := v.Integer(); ok {
		return "long"
	}
	return "string"
}

func appendPlain(out []byte, v codec.Value) []byte {
	switch v.Type() {
	case codec.Null:
		return append(out, "null"...)
	case codec.Float, codec.Double:
		return appendFloat(out, v)
	case codec.List8, codec.Array8:
		return closeWith(appendElements(append(out, '['), v), ']')
	case codec.Map8:
		out = append(out, '{')
		for key, value := range v.Pairs() {
			if out = append(appendPlain(append(appendKey(out, key), ':'), value), ','); len(out) > maxJSON {
				break
			}
		}
		return closeWith(out, '}')
	case codec.Described:
		_, inner := v.Described()
		return appendPlain(out, inner)
	}
	if b, ok := v.Bool(); ok {
		return strconv.AppendBool(out, b)
	}
	if n, ok := v.Integer(); ok {
		return strconv.AppendInt(out, n, 10)
	}
	return appendQuoted(out, v.AppendText(nil))
}

func appendElements(out []byte, list codec.Value) []byte {
	for element := range list.Elements() {
		if out = append(appendPlain(out, element), ','); len(out) > maxJSON {
			break
		}
	}
	return out
}

func appendKey(out []byte, key codec.Value) []byte {
	if n, ok := key.Integer(); ok {
		return appendQuoted(out, strconv.AppendInt(nil, n, 10))
	}
	return appendQuoted(out, key.AppendText(nil))
}

// appendFloat quotes what JSON has no number for, as Java spells it.
func appendFloat(out []byte, v codec.Value) []byte {
	switch f := v.Float64(); {
	case math.IsNaN(f):
		return append(out, `"NaN"`...)
	case math.IsInf(f, 1):
		return append(out, `"Infinity"`...)
	case math.IsInf(f, -1):
		return append(out, `"-Infinity"`...)
	default:
		return strconv.AppendFloat(out, f, 'g', -1, 8*len(v.Content()))
	}
}

func appendQuoted(out, text []byte) []byte {
	quoted, _ := json.Marshal(string(text)) // a string always encodes
	return append(out, quoted...)
}

// closeWith puts a bracket in place of the comma that follows the last element.
func closeWith(out []byte, bracket byte) []byte {
	if out[len(out)-1] == ',' {
		out = out[:len(out)-1]
	}
	return append(out, bracket)
}
