package api

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"testing"
)

func TestEveryParameterIsAFieldOfQuery(t *testing.T) {
	var q Query
	fields := q.fields()
	for field, value := range reflect.ValueOf(&q).Elem().Fields() {
		name, _, _ := bytes.Cut([]byte(field.Tag.Get("json")), []byte(","))
		if fields[string(name)] != value.Addr().Interface() {
			t.Errorf("%s is not read into Query.%s", name, field.Name)
		}
	}
	for _, r := range Routes {
		for _, name := range r.Parameters {
			if fields[name] == nil {
				t.Errorf("%s takes %s, which Query lacks", r.Pattern(), name)
			}
		}
	}
}

func FuzzQuery(f *testing.F) {
	f.Add("destination=%2Fqueue%2Fa.%3E&selector=a+%3D+'%26'&limit=3&dry_run=true")
	f.Add("limit=-1&limit=2;")
	all := Route{Parameters: slices.Collect(maps.Keys(new(Query).fields()))}
	f.Fuzz(func(t *testing.T, raw string) {
		q, err := all.ParseQuery(raw)
		if err != nil {
			return
		}
		if again, err := all.ParseQuery(q.Encode()); again != q || err != nil {
			t.Errorf("%+v came back as %+v, %v", q, again, err)
		}
	})
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{"", "<a>\u2028é\x00", "\xff\xfe", "\xed\xa0\x80", "null"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		encoded, err := json.Marshal(Text(text))
		var again Text
		if err != nil || json.Unmarshal(encoded, &again) != nil || again == nil || !bytes.Equal(again, text) {
			t.Errorf("%q came back as %q through %s, %v", text, again, encoded, err)
		}
	})
}
