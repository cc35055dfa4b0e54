package bench

import "fmt"

const selectorHeader = "shard"

// selectorForms have the header of the messages for a consumer, and the selector that takes them.
var selectorForms = map[string]struct{ value, selector string }{
	matchEqual: {"s%d", "shard = 's%d'"},
	"like":     {"eu-%d-retail", "shard LIKE '%%-%d-re_ail'"},
	matchRange: {"1%d5", "shard BETWEEN 1%[1]d0 AND 1%[1]d9"},
}

func (o Options) shardOf(consumer int) string {
	return fmt.Sprintf(selectorForms[o.Match].value, consumer)
}

func (o Options) selectorOf(consumer int, server brand) string {
	selector := fmt.Sprintf(selectorForms[o.Match].selector, consumer)
	if o.Match == matchRange {
		return server.comparingNumbers(selector)
	}
	return selector
}
