package admin

import (
	"slices"
	"strings"
	"time"

	"jmsgate/gateway/admin/api"
)

// pageOf applies search, offset and limit to rows that are in order.
func pageOf[T any](c *call, rows []T, searched func(T) string) api.Page[T] {
	if search := strings.ToLower(c.query.Search); search != "" {
		rows = slices.DeleteFunc(rows, func(row T) bool { return !strings.Contains(strings.ToLower(searched(row)), search) })
	}
	items := rows[min(c.query.Offset, len(rows)):]
	if limit := c.query.Limit; limit > 0 {
		items = items[:min(limit, len(items))]
	}
	return api.Page[T]{Items: nonNil(items), Total: len(rows), Time: now(), Warnings: c.warnings}
}

// nonNil makes an empty list [] in JSON, and not null.
func nonNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func now() int64 { return time.Now().UnixMilli() }
