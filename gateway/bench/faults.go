package bench

import "errors"

// The faults that fail a run. Its error wraps one, and says which message.
var (
	ErrLost            = errors.New("lost or overtaken")
	ErrDuplicated      = errors.New("duplicated")
	ErrOutOfOrder      = errors.New("out of order")
	ErrCorrupt         = errors.New("corrupt message")
	ErrWrongSubscriber = errors.New("delivered to the wrong subscriber")
	ErrSplitGroup      = errors.New("a group changed its consumer")
	ErrEarly           = errors.New("delivered before its time")
	ErrStalled         = errors.New("stalled")
)
