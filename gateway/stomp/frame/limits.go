package frame

// Limits bounds one frame. A field that is zero takes its default.
type Limits struct {
	MaxBody        int // bytes
	MaxHeaderBytes int // of all header lines together, as they are on the wire
	MaxHeaders     int
}

// The limits that apply where none is given.
const (
	DefaultMaxBody        = 64 << 20
	DefaultMaxHeaderBytes = 64 << 10
	DefaultMaxHeaders     = 1000
)

func (l Limits) withDefaults() Limits {
	if l.MaxBody <= 0 {
		l.MaxBody = DefaultMaxBody
	}
	if l.MaxHeaderBytes <= 0 {
		l.MaxHeaderBytes = DefaultMaxHeaderBytes
	}
	if l.MaxHeaders <= 0 {
		l.MaxHeaders = DefaultMaxHeaders
	}
	return l
}
