package kafka

import (
	"bytes"
	"context"
	"strings"

	"jmsgate/adapters/kafka/internal/table"
	"jmsgate/semantics"
)

// State implements semantics.Backend.
func (b *Backend) State(prefix string) (map[string][]byte, error) {
	ctx, cancel := b.call()
	defer cancel()
	records, err := b.group(ctx, recordRows, prefix)
	for key, value := range records {
		records[key] = bytes.Clone(value)
	}
	return records, err
}

// List implements semantics.Backend. It leaves out topics, which are not ours.
func (b *Backend) List() ([]semantics.Destination, error) {
	ctx, cancel := b.call()
	defer cancel()
	rows, err := b.group(ctx, storeRows, "")
	var names []semantics.Destination
	for text, value := range rows {
		e, err := parseEntry(value)
		if err != nil {
			return nil, err
		}
		for _, kind := range []semantics.Kind{semantics.Queue, semantics.Private} {
			if name, ok := strings.CutPrefix(text, kind.Prefix()); ok && !e.Deleted {
				names = append(names, semantics.Destination{Kind: kind, Name: name})
			}
		}
	}
	return names, err
}

// group returns the values of the rows in a group whose items have a prefix, as committed before the call.
func (b *Backend) group(ctx context.Context, name, prefix string) (map[string][]byte, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	values := map[string][]byte{}
	return values, b.state.Read(ctx, func(rows table.Rows) {
		for item, row := range rows[name] {
			if strings.HasPrefix(item, prefix) {
				values[item] = row.Value
			}
		}
	})
}

// write commits rows.
func (b *Backend) write(rows table.Changes) error {
	outcome := make(chan error, 1)
	b.ledger.submit(&job{rows: rows, transactional: true, done: func(err error) { outcome <- err }}, b.Timeout)
	select {
	case err := <-outcome:
		return err
	case <-b.life.Done(): // Close waits for a repair before it fails what is left
		return errClosed
	}
}
