package jmsbody_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/Azure/go-amqp"

	"jmsgate/gateway/jmsbody"
	"jmsgate/semantics"
)

func classic(entries string) string { return `{"map":{"entry":[` + entries + `]}}` }

const everyType = `{"string":["a","b"]},{"string":"c","char":"x"},{"string":"d","double":2},{"string":"f","float":1.5},` +
	`{"string":"i","int":1},{"string":"l","long":1152921504606846976},{"string":"bo","boolean":true},{"string":"n","null":""},` +
	`{"string":"sh","short":2},{"string":"by","byte":-1},{"string":"nan","double":"NaN"},{"string":"ba","byte-array":"AQID"}`

func TestJSONKeepsItsTypesThroughAMQP(t *testing.T) {
	for body, want := range map[string]string{
		classic(everyType):                           classic(everyType),
		`{"map":""}`:                                 classic(``),
		`{"map":{"entry":{"string":["a","b"]}}}`:     classic(`{"string":["a","b"]}`),
		`{"map":[{"entry":[{"string":[7,true]}]}]}`:  classic(`{"string":["7","true"]}`),
		`{"i":1,"l":4294967296,"x":0.5,"y":[1,"a"]}`: classic(`{"string":"i","int":1},{"string":"l","long":4294967296},{"string":"x","double":0.5},{"string":"y","list":[1,"a"]}`),
		`{"map":"of Wales"}`:                         classic(`{"string":["map","of Wales"]}`),
	} {
		section, err := jmsbody.MapSection([]byte(body))
		if got := string(jmsbody.AsJSON(semantics.MapBody, section)); err != nil || got != want {
			t.Errorf("%s\ngave %s, %v\nwant %s", body, got, err, want)
		}
		if got := string(jmsbody.AsJSON(semantics.MapBody, []byte(body))); got != body {
			t.Errorf("%s was changed to %s", body, got)
		}
	}
}

func TestCheckMapNamesTheFault(t *testing.T) {
	for body, want := range map[string]string{
		``: "EOF", `[1]`: "array", `null`: "one object", `{} {}`: "one object",
		`{"a":[` + strings.Repeat("0,", 600_000) + `0]}`:              "commas",
		classic(`{"string":"k"}`):                                     "entry 1",
		classic(`{"string":["k","a"]},{"string":["k","b"]}`):          "entry 2",
		classic(`{"string":"k","byte":200}`):                          `the byte under the key "k": value out of range`,
		classic(`{"string":"k","java.lang.Runtime":"x"}`):             "no such type",
		strings.Repeat(`{"a":`, 200) + `1` + strings.Repeat(`}`, 200): "nested",
	} {
		if err := jmsbody.CheckMap([]byte(body)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s gave %v, want %q", body, err, want)
		}
	}
}

func TestAStreamBecomesAnArray(t *testing.T) {
	body, err := (&amqp.Message{Sequence: [][]any{{"a", int8(-1), nil}, {[]byte{1, 2, 3}, []int32{4, 5}, map[string]any{"k": true}}}}).MarshalBinary()
	if got, want := string(jmsbody.AsJSON(semantics.StreamBody, body)), `["a",-1,null,"AQID",[4,5],{"k":true}]`; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func FuzzBodies(f *testing.F) {
	section, _ := jmsbody.MapSection([]byte(classic(everyType)))
	f.Add([]byte(classic(everyType)))
	f.Add(section)
	f.Fuzz(func(t *testing.T, body []byte) {
		if section, err := jmsbody.MapSection(body); err == nil {
			if err := jmsbody.CheckMap(jmsbody.AsJSON(semantics.MapBody, section)); err != nil {
				t.Fatal(err)
			}
		}
		for _, kind := range []semantics.BodyKind{semantics.MapBody, semantics.StreamBody} {
			if out := jmsbody.AsJSON(kind, body); string(out) != string(body) && !json.Valid(out) {
				t.Fatalf("not JSON: %s", out)
			}
		}
	})
}
