package table

import (
	"bytes"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

func FuzzParse(f *testing.F) {
	f.Add([]byte("1group\x00it\x00em"), []byte("1"))
	f.Add([]byte("2group\x00item"), []byte("2"))
	f.Fuzz(func(t *testing.T, rawKey, rawValue []byte) {
		if key, value, err := parse(&kgo.Record{Key: rawKey, Value: rawValue}); err == nil {
			if again := Record("", key, value); !bytes.Equal(again.Key, rawKey) || !bytes.Equal(again.Value, rawValue) {
				t.Errorf("%q=%q came back as %q=%q", rawKey, rawValue, again.Key, again.Value)
			}
		}
	})
}
