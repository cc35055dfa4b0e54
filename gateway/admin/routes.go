package admin

import (
	"encoding/json"
	"net/http"
	"strings"

	"jmsgate/gateway/admin/api"
)

// A handler returns its route's answer, or nil if there is none or it has written lines.
type handler func(*call) (any, error)

var handlers = map[string]handler{
	api.WhoAmI.Pattern():             (*call).whoAmI,
	api.GetSummary.Pattern():         (*call).summary,
	api.GetOpenAPI.Pattern():         func(*call) (any, error) { return json.RawMessage(api.OpenAPI), nil },
	api.ListDestinations.Pattern():   (*call).listDestinations,
	api.GetDestination.Pattern():     (*call).getDestination,
	api.DeleteDestination.Pattern():  (*call).delete,
	api.Pause.Pattern():              func(c *call) (any, error) { return nil, c.setPaused(true) },
	api.Resume.Pattern():             func(c *call) (any, error) { return nil, c.setPaused(false) },
	api.Browse.Pattern():             (*call).browse,
	api.Send.Pattern():               (*call).send,
	api.Explain.Pattern():            (*call).explain,
	api.Purge.Pattern():              (*call).purge,
	api.Redrive.Pattern():            (*call).redrive,
	api.ListDelayed.Pattern():        (*call).listDelayed,
	api.CancelDelayed.Pattern():      (*call).cancelDelayed,
	api.ListSubscriptions.Pattern():  (*call).listSubscriptions,
	api.DeleteSubscription.Pattern(): (*call).delete,
	api.ListConnections.Pattern():    (*call).listConnections,
	api.CloseConnection.Pattern():    (*call).closeConnection,
	api.ListBridges.Pattern():        (*call).listBridges,
	api.ListMembers.Pattern():        (*call).listMembers,
	api.Export.Pattern():             (*call).export,
	api.Restore.Pattern():            (*call).restore,
}

// withJSONErrors answers in the API's own form what no route takes.
func withJSONErrors(routes *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := routes.Handler(r); pattern != "" {
			routes.ServeHTTP(w, r)
			return
		}
		paths := map[string]string{}
		for _, route := range api.Routes {
			if paths[strings.TrimPrefix(route.Path, "/api/")] = route.Path; route.Path == r.URL.Path {
				w.Header().Add("Allow", route.Method)
			}
		}
		if allowed := w.Header().Values("Allow"); allowed != nil {
			writeError(w, refusal(http.StatusMethodNotAllowed, "%s takes %s", r.URL.Path, strings.Join(allowed, " or ")))
			return
		}
		unknown := refusal(http.StatusNotFound, "there is no route %.100q in %s", r.URL.Path, api.GetOpenAPI.Path)
		writeError(w, withSuggestion(unknown, strings.TrimPrefix(r.URL.Path, "/api/"), paths))
	})
}
