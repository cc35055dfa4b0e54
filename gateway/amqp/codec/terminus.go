package codec

// Terminus is a source, a target or a transaction coordinator (part 3, §3.5).
type Terminus struct {
	// Kind is Unknown if there is none.
	Kind         Descriptor
	Address      []byte
	Durable      uint32
	ExpiryPolicy []byte
	Dynamic      bool
	// NodeProperties are for a dynamic node.
	NodeProperties Value
	Capabilities   Value

	// Only a source has these.
	DistributionMode []byte
	Filter           Value
	DefaultOutcome   Value
	Outcomes         Value
}

// ParseTerminus reads the source or target of an attach.
func ParseTerminus(v Value) (t Terminus, err error) {
	var fields Value
	t.Kind, fields = v.Described()
	f := fields.List()
	switch {
	case v.IsNull():
		return t, nil
	case t.Kind == Coordinator:
		t.Capabilities = f.Next()
		return t, f.Err()
	case t.Kind != Source && t.Kind != Target:
		return t, Malformed("a terminus has the descriptor %#x", t.Kind)
	}
	t.Address, t.Durable, t.ExpiryPolicy = f.Bytes(), f.UintOr(0), f.Bytes()
	f.Skip(1)
	t.Dynamic, t.NodeProperties = f.Bool(), f.Next()
	if t.Kind == Source {
		t.DistributionMode, t.Filter, t.DefaultOutcome, t.Outcomes = f.Bytes(), f.Next(), f.Next(), f.Next()
	}
	t.Capabilities = f.Next()
	return t, f.Err()
}

// Value encodes a source or target.
func (t *Terminus) Value() Value {
	fields := []Value{
		optional(t.Address, String8), NewUint(t.Durable), optional(t.ExpiryPolicy, Symbol8), nil, NewBool(t.Dynamic), t.NodeProperties,
	}
	if t.Kind == Source {
		fields = append(fields, optional(t.DistributionMode, Symbol8), t.Filter, t.DefaultOutcome, t.Outcomes)
	}
	return NewComposite(t.Kind, append(fields, t.Capabilities)...)
}

func optional(text []byte, code byte) Value {
	if text == nil {
		return nil
	}
	return append(AppendLength(nil, code, len(text)), text...)
}
