package amqp

import (
	"errors"
	"fmt"
	"strings"

	"jmsgate/gateway/amqp/codec"
	"jmsgate/semantics"
)

// condition is the name of an error, by which a JMS client picks its exception.
type condition string

const (
	internalError       condition = "amqp:internal-error"
	notFound            condition = "amqp:not-found"
	unauthorized        condition = "amqp:unauthorized-access"
	decodeError         condition = "amqp:decode-error"
	limitExceeded       condition = "amqp:resource-limit-exceeded"
	invalidField        condition = "amqp:invalid-field"
	notImplemented      condition = "amqp:not-implemented"
	resourceLocked      condition = "amqp:resource-locked"
	illegalState        condition = "amqp:illegal-state"
	frameSizeTooSmall   condition = "amqp:frame-size-too-small"
	connectionForced    condition = "amqp:connection:forced"
	framingError        condition = "amqp:connection:framing-error"
	handleInUse         condition = "amqp:session:handle-in-use"
	unattachedHandle    condition = "amqp:session:unattached-handle"
	messageTooLarge     condition = "amqp:link:message-size-exceeded"
	unknownTransaction  condition = "amqp:transaction:unknown-id"
	transactionRollback condition = "amqp:transaction:rollback"
)

// conditions are those of errors that name none. The first match counts.
var conditions = []struct {
	kind      error
	condition condition
}{
	{semantics.ErrShutdown, connectionForced},
	{semantics.ErrUnavailable, internalError},
	{codec.ErrFraming, framingError},
	{codec.ErrMalformed, decodeError},
	{semantics.ErrDenied, unauthorized},
	{semantics.ErrNotFound, notFound},
	{semantics.ErrInUse, resourceLocked},
	{semantics.ErrLimit, limitExceeded},
	{semantics.ErrInvalid, invalidField},
}

// fault is an error that names its condition.
type fault struct {
	error
	condition condition
	info      codec.Value
}

func (f fault) Unwrap() error { return f.error }

func (c condition) errorf(format string, args ...any) error {
	return fault{error: fmt.Errorf(format, args...), condition: c}
}

// of gives an error this condition, unless it is nil.
func (c condition) of(err error) error {
	if err == nil {
		return nil
	}
	return fault{error: err, condition: c}
}

func faultOf(err error) fault {
	if named, ok := errors.AsType[fault](err); ok {
		return named
	}
	for _, known := range conditions {
		if errors.Is(err, known.kind) {
			return fault{error: err, condition: known.condition}
		}
	}
	return fault{error: err, condition: internalError}
}

// encodeError gives null for nil, and keeps within the client's frame size.
func (c *connection) encodeError(err error) codec.Value {
	if err == nil {
		return nil
	}
	const restOfFrame = 160
	f, text := faultOf(err), err.Error()
	text = strings.ToValidUTF8(text[:min(len(text), c.frameSize-restOfFrame)], "?")
	return codec.NewComposite(codec.ErrorInfo, codec.NewSymbol(string(f.condition)), codec.NewString(text), f.info)
}
