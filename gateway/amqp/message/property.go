package message

import (
	"bytes"
	"math"
	"slices"
	"unicode/utf8"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

// javaName is the second name of a property that the gateway adds, since JMS hides one that is no Java identifier.
func javaName(name []byte) string {
	switch string(name) {
	case semantics.PropertyOriginalDestination:
		return "originalDestination"
	case semantics.PropertyOriginalSubscription:
		return "originalSubscription"
	case semantics.PropertyDeadLetterReason:
		return "deadLetterReason"
	}
	return ""
}

func addJavaNames(d *semantics.Draft) {
	var added []string
	for _, p := range d.Properties {
		name := javaName(p.Name)
		if name == "" || slices.Contains(added, name) {
			continue
		}
		added = append(added, name)
		if at := slices.IndexFunc(d.Properties, func(p semantics.Property) bool { return string(p.Name) == name }); at >= 0 {
			d.Properties[at].Value = p.Value
		} else {
			d.Properties = append(d.Properties, semantics.Property{Name: []byte(name), Value: p.Value})
		}
	}
}

// propertyValue gives a type that JMS lacks the nearest that it has.
func propertyValue(v codec.Value) selector.Value {
	n, isInteger := v.Integer()
	switch v.Type() {
	case codec.String8, codec.Symbol8:
		return selector.StringValue(v.Content())
	case codec.True, codec.False, codec.Boolean:
		b, _ := v.Bool()
		return selector.BoolValue(b)
	case codec.Byte:
		return selector.ByteValue(int8(n))
	case codec.Short, codec.Ubyte:
		return selector.ShortValue(int16(n))
	case codec.SmallInt, codec.Int, codec.Ushort:
		return selector.IntValue(int32(n))
	case codec.Float:
		return selector.FloatValue(float32(v.Float64()))
	case codec.Double:
		return selector.DoubleValue(v.Float64())
	case codec.Null, codec.Described, codec.List8, codec.Map8, codec.Array8:
		return selector.Value{}
	}
	if isInteger {
		return selector.LongValue(n)
	}
	return selector.StringValue(v.AppendText([]byte{}))
}

func appendProperty(out []byte, p *semantics.Property) []byte {
	out = appendText(out, codec.String8, nonNil(p.Name))
	switch v := &p.Value; v.Kind {
	case selector.Bool:
		return codec.AppendBool(out, v.Bits != 0)
	case selector.Byte:
		return codec.AppendFixed(out, codec.Byte, v.Bits)
	case selector.Short:
		return codec.AppendFixed(out, codec.Short, v.Bits)
	case selector.Int:
		return codec.AppendInt(out, int32(v.Bits))
	case selector.Long:
		return codec.AppendLong(out, int64(v.Bits))
	case selector.Float:
		return codec.AppendFixed(out, codec.Float, uint64(math.Float32bits(float32(math.Float64frombits(v.Bits)))))
	case selector.Double:
		return codec.AppendFixed(out, codec.Double, v.Bits)
	case selector.String, selector.Untyped:
		return appendText(out, codec.String8, nonNil(v.Text))
	}
	return append(out, codec.Null)
}

func nonNil(text []byte) []byte {
	if text == nil {
		return []byte{}
	}
	return text
}

// appendText appends null for nil. It mends a STOMP header that is not UTF-8, over
// which a client would refuse the whole message.
func appendText(out []byte, code byte, text []byte) []byte {
	if text == nil {
		return append(out, codec.Null)
	}
	if code != codec.Binary8 && !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte(string(utf8.RuneError)))
	}
	return append(codec.AppendLength(out, code, len(text)), text...)
}
