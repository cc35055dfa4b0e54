// Package api describes the HTTP API: its routes, their parameters, and the JSON that
// they take and give. Times are epoch milliseconds, and counters start with the gateway.
package api

import "net/http"

// Route is one operation. Since names have slashes, all parameters are in the query.
type Route struct {
	Method, Path, Summary string
	// Parameters are the names in Query that it takes. Any other is an error.
	Parameters []string
	// Body and Answer are zero values of what it takes and gives, or nil for nothing.
	Body, Answer any
}

// Lines stands for JSON Lines, each of the type of Each.
type Lines struct{ Each any }

const (
	get    = http.MethodGet
	post   = http.MethodPost
	remove = http.MethodDelete
)

func list(more ...string) []string { return append([]string{"search", "offset", "limit"}, more...) }

// backlog names a queue or a durable subscription.
func backlog(more ...string) []string {
	return append([]string{"destination", "subscription", "client_id"}, more...)
}

// The routes.
var (
	WhoAmI     = Route{get, "/api/whoami", "The user and the gateway", nil, nil, Identity{}}
	GetSummary = Route{get, "/api/summary", "Totals of all that the user may see", nil, nil, Summary{}}
	GetOpenAPI = Route{get, "/api/openapi.json", "This description", nil, nil, map[string]any{}}

	ListDestinations  = Route{get, "/api/destinations", "List queues and topics", list("destination", "sort"), nil, Page[Destination]{}}
	GetDestination    = Route{get, "/api/destination", "One destination, with its consumers", []string{"destination"}, nil, Detail{}}
	DeleteDestination = Route{remove, "/api/destination", "Delete a queue and its messages", []string{"destination"}, nil, nil}
	Pause             = Route{post, "/api/pause", "Stop deliveries from a queue or subscription", backlog(), nil, nil}
	Resume            = Route{post, "/api/resume", "Let deliveries go on", backlog(), nil, nil}

	Browse  = Route{get, "/api/messages", "Look at messages without taking them", backlog("selector", "id", "after", "limit", "max_body"), nil, Messages{}}
	Send    = Route{post, "/api/messages", "Send a message, and wait until it is stored", []string{"destination", "delay"}, Message{}, Sent{}}
	Explain = Route{get, "/api/explain", "Say why waiting messages do or do not match a selector", backlog("selector", "id", "limit"), nil, Explanation{}}
	Purge   = Route{post, "/api/purge", "Remove waiting messages", backlog("selector", "id", "limit", "dry_run"), nil, Lines{Progress{}}}
	Redrive = Route{post, "/api/redrive", "Move dead letters back", []string{"destination", "to", "selector", "id", "limit", "dry_run"}, nil, Lines{Progress{}}}

	ListDelayed   = Route{get, "/api/delayed", "List delayed messages", []string{"destination", "selector", "id", "after", "limit", "max_body"}, nil, Messages{}}
	CancelDelayed = Route{post, "/api/delayed/cancel", "Cancel delayed messages", []string{"destination", "selector", "id", "dry_run"}, nil, Lines{Progress{}}}

	ListSubscriptions  = Route{get, "/api/subscriptions", "List named subscriptions, the deepest first", list("destination"), nil, Page[Subscription]{}}
	DeleteSubscription = Route{remove, "/api/subscription", "Delete a durable subscription and its backlog", []string{"subscription", "client_id"}, nil, nil}
	ListConnections    = Route{get, "/api/connections", "List connections, the oldest first", list(), nil, Page[Connection]{}}
	CloseConnection    = Route{remove, "/api/connection", "Close a connection", []string{"id"}, nil, nil}
	ListBridges        = Route{get, "/api/bridges", "List bridges", list(), nil, Page[Bridge]{}}
	ListMembers        = Route{get, "/api/members", "List the gateways of the fleet", list(), nil, Page[Member]{}}

	Export  = Route{get, "/api/export", "Write out destinations, and take nothing", []string{"destination"}, nil, Lines{Record{}}}
	Restore = Route{post, "/api/restore", "Add what an export holds", []string{"dry_run"}, Lines{Record{}}, Lines{Progress{}}}
)

// Routes lists them all.
var Routes = []Route{
	WhoAmI, GetSummary, GetOpenAPI,
	ListDestinations, GetDestination, DeleteDestination, Pause, Resume,
	Browse, Send, Explain, Purge, Redrive, ListDelayed, CancelDelayed,
	ListSubscriptions, DeleteSubscription, ListConnections, CloseConnection, ListBridges, ListMembers,
	Export, Restore,
}

// Pattern is the route as an http.ServeMux takes it.
func (r Route) Pattern() string { return r.Method + " " + r.Path }
