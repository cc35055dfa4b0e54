package codec_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"jmsgate/gateway/amqp/codec"
)

func unhex(text string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return b
}

func nested(depth int) codec.Value {
	v := codec.Value{codec.List0}
	for range depth {
		v = codec.NewMap(codec.NewUint(0), v)
	}
	return v
}

func check(input []byte) error {
	v, _, err := codec.Cut(input)
	if err != nil {
		return err
	}
	return v.Check()
}

var malformed = map[string][]byte{
	"nothing":                       {},
	"an unknown code":               unhex("ff"),
	"half an integer":               unhex("71 0000"),
	"a string of 4 GiB":             unhex("b1 ffffffff 61"),
	"a list of 4 billion":           unhex("d0 00000005 ffffffff 40"),
	"a list with no count":          unhex("c0 00"),
	"a list with bytes left over":   unhex("c0 03 01 40 40"),
	"an item that leaves its list":  unhex("c0 03 01 a1 05 6161616161"),
	"a key with no value":           unhex("c1 02 01 40"),
	"4 billion nulls":               unhex("f0 00000005 ffffffff 40"),
	"an array with bytes left over": unhex("e0 04 01 50 01 02"),
	"a short array":                 unhex("e0 06 02 71 00000001"),
	"a string that is not UTF-8":    unhex("a1 01 ff"),
	"the same in an array":          unhex("e0 04 01 a1 01 ff"),
	"only descriptors":              make([]byte, 1<<20),
	"deep descriptors":              append(bytes.Repeat(unhex("00 44"), 1000), codec.Null),
	"deep maps":                     nested(codec.MaxDepth + 1),
}

func TestMalformedValuesAreRefusedWithoutTakingMemory(t *testing.T) {
	for name, input := range malformed {
		if err := check(input); !errors.Is(err, codec.ErrMalformed) {
			t.Errorf("%s gave %v", name, err)
		}
		if allocations := testing.AllocsPerRun(1, func() { _ = check(input) }); allocations > 20 {
			t.Errorf("%s took %v allocations", name, allocations)
		}
	}
	if err := check(nested(codec.MaxDepth)); err != nil {
		t.Errorf("the deepest nesting that is allowed gave %v", err)
	}
}

// The expected bytes follow part 1, §1.6.
func TestEncodings(t *testing.T) {
	for want, got := range map[string][]byte{
		"43":                         codec.AppendUint(nil, 0),
		"52 ff":                      codec.AppendUint(nil, 255),
		"70 00000100":                codec.AppendUint(nil, 256),
		"54 80":                      codec.AppendInt(nil, -128),
		"71 ffffff7f":                codec.AppendInt(nil, -129),
		"81 0000000000000080":        codec.AppendLong(nil, 128),
		"00 53 24 45":                codec.NewComposite(codec.Accepted, nil),
		"00 53 27 c0 03 02 40 41":    codec.NewComposite(codec.Modified, nil, codec.NewBool(true)),
		"e0 07 02 a3 01 61 02 62 63": codec.NewSymbols("a", "bc"),
		"b1 00000100":                codec.AppendLength(nil, codec.String8, 256),
	} {
		if !bytes.Equal(got, unhex(want)) {
			t.Errorf("got % x, want %s", got, want)
		}
	}
}

func TestEachEncodingOfADescriptorIsRead(t *testing.T) {
	symbolic := append(codec.AppendSymbol([]byte{codec.Described}, "amqp:accepted:list"), codec.List0)
	for _, v := range []codec.Value{unhex("00 53 24 45"), unhex("00 80 0000000000000024 45"), symbolic} {
		if kind, list := v.Described(); kind != codec.Accepted || list.Code() != codec.List0 {
			t.Errorf("% x gave %#x, % x", v, kind, list)
		}
	}
}

func sampleFrames() []byte {
	flow := codec.Flow{IncomingWindow: 9, HasLink: true, Handle: 300, LinkCredit: 5, Drain: true}
	out := codec.AppendHeartBeat(flow.Append(nil, 7))
	out = append((&codec.Transfer{DeliveryID: 70000, More: true}).Append(out, 1, 5000), make([]byte, 5000)...)
	out = (&codec.Disposition{First: 1, Last: 2, State: codec.NewComposite(codec.Accepted)}).Append(out, 2)
	source := codec.Terminus{Kind: codec.Source, Address: []byte("q"), Capabilities: codec.NewSymbols("queue")}
	return codec.AppendFrame(out, 3, codec.AttachFrame, codec.NewString("link"), codec.NewUint(1), codec.NewBool(true), nil, nil, source.Value())
}

func readAll(source io.Reader) (frames []codec.Frame, err error) {
	for reader := codec.NewReader(source, 8<<10); ; {
		var f codec.Frame
		if err := reader.Await(&f); err != nil {
			return frames, err
		}
		f.Fields, f.Payload = slices.Clone(f.Fields), slices.Clone(f.Payload)
		frames = append(frames, f)
	}
}

func TestFramesComeBack(t *testing.T) {
	frames, _ := readAll(bytes.NewReader(sampleFrames()))
	if len(frames) != 4 {
		t.Fatalf("got %d frames", len(frames))
	}
	flow, err := codec.ParseFlow(frames[0].Fields)
	if want := (codec.Flow{IncomingWindow: 9, HasLink: true, Handle: 300, LinkCredit: 5, Drain: true}); err != nil || flow != want || frames[0].Channel != 7 {
		t.Errorf("got %+v, %v", flow, err)
	}
	transfer, err := codec.ParseTransfer(frames[1].Fields)
	if err != nil || transfer.DeliveryID != 70000 || !transfer.More || len(frames[1].Payload) != 5000 {
		t.Errorf("got %+v, %v", transfer, err)
	}
}

func TestAFrameIsRefusedByItsHeader(t *testing.T) {
	for _, header := range []string{"ffffffff 02 00 0000", "00002001 02 00 0000", "00000007 02 00 0000", "00000008 01 00 0000", "00000008 03 00 0000", "00000008 02 02 0000"} {
		if _, err := readAll(bytes.NewReader(unhex(header))); !errors.Is(err, codec.ErrFraming) {
			t.Errorf("%s gave %v", header, err)
		}
	}
}

// visit reads all of a value in every way.
func visit(v codec.Value) {
	v.AppendText(nil)
	v.Bool()
	v.Integer()
	v.Has("queue")
	if _, inner := v.Described(); inner != nil {
		visit(inner)
	}
	for element := range v.Elements() {
		visit(element)
	}
	for key, value := range v.Pairs() {
		visit(key)
		visit(value)
	}
}

func FuzzValue(f *testing.F) {
	for _, input := range malformed {
		f.Add(input[:min(len(input), 1000)])
	}
	f.Add([]byte(codec.NewComposite(codec.SelectorFilter, codec.NewSymbols("queue", "b"), nested(3), codec.NewBinary([]byte{1}))))
	f.Fuzz(func(t *testing.T, input []byte) {
		v, rest, err := codec.Cut(input)
		if err != nil {
			return
		}
		if again, none, err := codec.Cut(v); err != nil || len(again)+len(rest) != len(input) || len(none) > 0 {
			t.Fatalf("% x does not stand alone: %v", v, err)
		}
		if v.Check() == nil || len(v) < 100 {
			visit(v)
		}
	})
}

func FuzzFrames(f *testing.F) {
	f.Add(sampleFrames())
	f.Add(codec.AppendFrame(nil, 0, codec.OpenFrame, codec.NewString("id"), nil, codec.NewUint(512)))
	f.Fuzz(func(t *testing.T, input []byte) {
		frames, err := readAll(bytes.NewReader(input))
		trickled, trickledErr := readAll(iotest.OneByteReader(bytes.NewReader(input)))
		if !reflect.DeepEqual(frames, trickled) || err.Error() != trickledErr.Error() {
			t.Fatalf("the reads' sizes matter: %v, or %v", err, trickledErr)
		}
		for _, frame := range frames {
			parseAsAny(t, frame.Fields)
		}
	})
}

func parseAsAny(t *testing.T, fields codec.Value) {
	_, _ = codec.ParseOpen(fields)
	_, _ = codec.ParseBegin(fields)
	_, _ = codec.ParseFlow(fields)
	_, _ = codec.ParseTransfer(fields)
	_, _ = codec.ParseDisposition(fields)
	_, _ = codec.ParseDetach(fields)
	if attach, err := codec.ParseAttach(fields); err == nil {
		if source, err := codec.ParseTerminus(attach.Source); err == nil && source.Kind == codec.Source {
			if echo, err := codec.ParseTerminus(source.Value()); err != nil || !bytes.Equal(echo.Address, source.Address) {
				t.Fatalf("the echo of % x: %v", attach.Source, err)
			}
		}
	}
}
