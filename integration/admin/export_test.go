package admin

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"jmsgate/gateway/admin/api"
)

func awkwardMessages() []api.Message {
	var properties []api.Property
	for i, typed := range []string{
		"boolean:true", "byte:-128", "short:32767", "int:-1", "long:9223372036854775807", "float:0.1", "double:NaN",
		"double:-Infinity", "double:-0.0", "string:", "string:007", "untyped:\xff<\n>", "null:",
	} {
		kind, value, _ := strings.Cut(typed, ":")
		properties = append(properties, api.Property{Name: fmt.Appendf(nil, "p%d", i), Type: kind, Value: api.Text(value)})
	}
	return []api.Message{
		{BodyKind: "text", Body: api.Text("é\r\n\u2028"), Properties: properties, Priority: new(uint8(0)), Expiration: 1 << 62},
		{BodyKind: "bytes", Body: api.Text("\x00\xff"), CorrelationID: api.Text("\xfe"), Type: api.Text("t"), ReplyTo: api.Text("/queue/r")},
		{BodyKind: "object", Body: api.Text("\xac\xed")},
		{BodyKind: "none"},
		{BodyKind: "map", Body: api.Text(`{"map":{"entry":[{"string":"n","int":1}]}}`)},
	}
}

// content leaves out the header, which has the time, and what a restore may renew.
func content(export string) []string {
	lines := strings.Split(export, "\n")[1:]
	for i, line := range lines {
		if strings.HasPrefix(line, `{"delayed"`) {
			lines[i], _, _ = strings.Cut(line, `"internal"`)
		}
	}
	return lines
}

func TestAnExportRestoresWholeOnAnotherBackend(t *testing.T) {
	onEach(t, "", func(t *testing.T, to operator) {
		from := onEmbedded(t, "")
		from.send(to.Queue("a"), awkwardMessages()...)
		from.deadLetter(to.Queue("b"), "dead")
		from.subscribeDurably("billing", to.Topic("prices.>"), "selector:n > 1")
		from.Connect().Send(to.Topic("prices.eu"), "price", "n:2")
		from.Connect().Send(to.Queue("a"), "later", "delivery-delay:3600000")
		export := from.export("")

		last, err := to.restore(export, api.Query{})
		check(t, err)
		expect(t, last.Total, 8)
		if got, want := content(to.export("")), content(export); !slices.Equal(got, want) {
			t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		for i, got := range to.messages(api.Browse, api.Query{Destination: to.Queue("a")}) {
			want := awkwardMessages()[i]
			expect(t, []any{got.BodyKind, got.Body, got.Properties, got.CorrelationID}, []any{want.BodyKind, want.Body, want.Properties, want.CorrelationID})
		}
		expect(t, to.work(api.Redrive, api.Query{Destination: to.DeadLetters("b")}).Total, 1)
		to.Subscribe(to.Topic("prices.>"), "subscription-name:billing", "durable:true", "shared:true", "selector:n > 1").Take("price")
		expect(t, len(from.messages(api.Browse, api.Query{Destination: to.Queue("a")})), 5)
	})
}

const (
	header  = `{"header":{"format":"jmsgate-export","version":1,"time":0}}` + "\n"
	message = `{"message":{"queue":"/queue/a","body":"é"}}` + "\n"
	end     = `{"end":{"messages":1}}` + "\n"
	export  = header + message + end
)

func TestRestoreTakesTheFormsThatPeopleSave(t *testing.T) {
	o := onEmbedded(t, "")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(export)
	check(t, err)
	for _, saved := range []string{"\ufeff" + strings.ReplaceAll(export, "\n", "\r\n \r\n"), strings.TrimSpace(export), utf16, export + export} {
		_, err := o.restore(saved, api.Query{})
		check(t, err)
	}
	o.ExpectQueue("/queue/a", "é", "é", "é", "é", "é")
}

func TestALargeBodyComesBackWhole(t *testing.T) {
	from, to := onEmbedded(t, ""), onEmbedded(t, "")
	body := api.Text(strings.Repeat("\xff\x00\n", 1<<20))
	from.send("/queue/a", api.Message{Body: body}, api.Message{Body: api.Text("next")})
	_, err := to.restore(from.export("/queue/a"), api.Query{})
	check(t, err)
	expect(t, slices.Equal(to.bodies(api.Browse, api.Query{Destination: "/queue/a"}), []string{string(body), "next"}), true)
}

func TestRestoreNamesTheLineOfAFault(t *testing.T) {
	o := onEmbedded(t, "")
	for _, c := range []struct{ export, words string }{
		{"", "empty"},
		{message, "line 1: expected the header"},
		{strings.Replace(export, `"version":1`, `"version":2,"new":1`, 1), "version 2"},
		{header + message, "cut off: there is no end after line 2"},
		{header + "\n" + message[:20], "line 3: the JSON is cut off"},
		{header + message + export, "line 3: the export before this one is cut off"},
		{header + end, "line 2: the end counts 1"},
		{export + message, "line 4: expected the header"},
		{header + `{"error":"backend down"}`, "line 2: the export failed here: backend down"},
		{header + `{}`, "line 2: expected one of"},
		{header + `{"queue":"/queue/>"}`, "line 2: /queue/> is not a queue"},
		{header + `{"message":{"queue":"/queue/a","internal":"AA=="}}`, "line 2: internal"},
		{"\ufeff" + header + strings.Replace(message, "é", "\xff", 1), "line 2: this is not UTF-8"},
	} {
		if _, err := o.restore(c.export, api.Query{DryRun: true}); err == nil || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%q: got %v, want %q", c.export, err, c.words)
		}
	}
	expect(t, o.depths(api.Query{}), "[]")

	last, err := o.restore(header+message+"garbage\n"+message, api.Query{})
	expect(t, []any{last.Total, strings.HasPrefix(fmt.Sprint(err), "line 3")}, "[1 true]")
	o.ExpectQueue("/queue/a", "é")
}
