package semantics

import (
	"errors"
	"fmt"
)

// The kinds of error. A front end tells them apart with errors.Is.
var (
	// ErrInvalid marks a request that breaks a rule, whatever the state of the gateway.
	ErrInvalid = errors.New("invalid")
	// ErrNotFound marks a destination or subscription that does not exist.
	ErrNotFound = errors.New("not found")
	// ErrInUse marks a client id or subscription that someone else holds.
	ErrInUse = errors.New("in use")
	// ErrLimit marks a request past a stated limit.
	ErrLimit = errors.New("over a limit")
	// ErrFull marks an ErrLimit that passes once there is room again.
	ErrFull = errorOf(ErrLimit, "full")
	// ErrUnavailable marks a fault of the gateway or its backend, not of the client.
	ErrUnavailable = errors.New("unavailable")
)

// BadName marks why a backend can never have a store of some name. It gives nil for nil.
func BadName(cause error) error {
	if cause == nil {
		return nil
	}
	return &kindError{ErrInvalid, cause}
}

type kindError struct {
	kind  error
	cause error
}

func (e *kindError) Error() string   { return e.cause.Error() }
func (e *kindError) Unwrap() []error { return []error{e.kind, e.cause} }

func errorOf(kind error, format string, args ...any) error {
	return &kindError{kind, fmt.Errorf(format, args...)}
}
