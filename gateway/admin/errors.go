package admin

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"jmsgate/gateway/admin/api"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
	"jmsgate/semantics/spelling"
)

func refusal(status int, format string, args ...any) *api.Error {
	return &api.Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error {
	return refusal(http.StatusBadRequest, format, args...)
}

func checkSelector(text string) error {
	_, err := selector.Parse(text)
	if e, ok := errors.AsType[*selector.SyntaxError](err); ok {
		return &api.Error{Status: http.StatusBadRequest, Message: e.Error(), Position: e.Position}
	}
	return err
}

// withSuggestion adds the name that was probably meant. The choices are all such as the user
// may see, each under the part of it that is compared with typed.
func withSuggestion(err error, typed string, choices map[string]string) error {
	closest, found := spelling.Closest(typed, slices.Sorted(maps.Keys(choices)))
	if !found {
		return err
	}
	return suggesting(err, choices[closest])
}

func suggesting(err error, name string) error {
	e := refusal(statusOf(err), "%v; did you mean %q?", err, name)
	e.Suggestion = name
	return e
}

var statuses = []struct {
	kind   error
	status int
}{
	{semantics.ErrDenied, http.StatusForbidden},
	{semantics.ErrInvalid, http.StatusBadRequest},
	{semantics.ErrNotFound, http.StatusNotFound},
	{semantics.ErrInUse, http.StatusConflict},
	{semantics.ErrFull, http.StatusTooManyRequests},
	{semantics.ErrLimit, http.StatusRequestEntityTooLarge},
}

func statusOf(err error) int {
	if e, ok := errors.AsType[*api.Error](err); ok {
		return e.Status
	}
	if isElsewhere(err) { // the owner is changing
		return http.StatusServiceUnavailable
	}
	for _, row := range statuses {
		if errors.Is(err, row.kind) {
			return row.status
		}
	}
	return http.StatusServiceUnavailable
}

func writeError(w http.ResponseWriter, err error) {
	answer := api.Error{Message: err.Error()}
	if e, ok := errors.AsType[*api.Error](err); ok {
		answer.Suggestion, answer.Position = e.Suggestion, e.Position
	}
	w.Header().Set("Content-Type", jsonType)
	w.WriteHeader(statusOf(err))
	_ = api.NewEncoder(w).Encode(answer) // there is no one else to tell
}
