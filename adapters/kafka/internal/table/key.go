package table

import (
	"errors"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
)

// version begins every key and every value.
const version = "1"

// Key names a row. A group has no NUL in it.
type Key struct{ Group, Item string }

// Changes are rows to write. A nil value deletes its row.
type Changes map[Key][]byte

// Record encodes the change of one row.
func Record(topic string, key Key, value []byte) *kgo.Record {
	record := &kgo.Record{Topic: topic, Key: []byte(version + key.Group + "\x00" + key.Item)}
	if value != nil {
		record.Value = append([]byte(version), value...)
	}
	return record
}

var errFormat = errors.New("it has a record that this release cannot read")

// parse shares no memory with the record.
func parse(record *kgo.Record) (key Key, value []byte, err error) {
	text, keyKnown := strings.CutPrefix(string(record.Key), version)
	group, item, whole := strings.Cut(text, "\x00")
	if !keyKnown || !whole || record.Value != nil && (len(record.Value) == 0 || record.Value[0] != version[0]) {
		return Key{}, nil, errFormat
	}
	if record.Value != nil {
		value = append([]byte{}, record.Value[len(version):]...)
	}
	return Key{group, item}, value, nil
}
