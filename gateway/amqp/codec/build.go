package codec

// These make values one by one, for frames that are too rare to be worth appending in place.

// NewBool returns a boolean.
func NewBool(b bool) Value { return AppendBool(nil, b) }

// NewFixed returns a value of up to eight bytes.
func NewFixed(code byte, bits uint64) Value { return AppendFixed(nil, code, bits) }

// NewUint returns a uint.
func NewUint(n uint32) Value { return AppendUint(nil, n) }

// NewString returns a string.
func NewString(text string) Value { return AppendString(nil, text) }

// NewSymbol returns a symbol.
func NewSymbol(text string) Value { return AppendSymbol(nil, text) }

// NewBinary returns a binary.
func NewBinary(data []byte) Value { return AppendBinary(nil, data) }

// NewSymbols returns an array of symbols, each under 256 bytes, or null for none.
func NewSymbols(symbols ...string) Value {
	if len(symbols) == 0 {
		return nil
	}
	out, start := BeginCompound(nil)
	out = append(out, Symbol8)
	for _, symbol := range symbols {
		out = append(append(out, byte(len(symbol))), symbol...)
	}
	return EndCompound(out, start, Array8, len(symbols))
}

// NewMap returns a map of keys and values by turns, or null for none.
func NewMap(items ...Value) Value {
	if len(items) == 0 {
		return nil
	}
	return appendItems(nil, Map8, items)
}

// NewDescribed returns a described value.
func NewDescribed(d Descriptor, v Value) Value { return append(AppendDescriptor(nil, d), v...) }

// NewComposite returns a described list.
func NewComposite(d Descriptor, fields ...Value) Value { return AppendComposite(nil, d, fields...) }
