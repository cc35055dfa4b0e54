package codec

import "unicode/utf8"

const (
	// MaxDepth bounds the nesting of lists, maps, arrays and described values.
	MaxDepth = 100
	// maxEmptyElements bounds an array whose elements take no bytes, such as one of nulls.
	maxEmptyElements = 16
)

var (
	errTooDeep = Malformed("values are nested more than %d deep", MaxDepth)
	errNotUTF8 = Malformed("a string or symbol is not UTF-8")
)

// Check goes through all that a value holds, so that what is passed on can be read.
func (v Value) Check() error { return v.check(MaxDepth) }

func (v Value) check(depth int) error {
	switch code := v.Code(); {
	case code == Described && depth == 0:
		return errTooDeep
	case code == Described:
		descriptor, rest, _ := Cut(v[1:]) // Cut has been through it before
		if err := descriptor.check(depth - 1); err != nil {
			return err
		}
		return Value(rest).check(depth - 1)
	case code < Binary8:
		return nil
	default:
		return checkContent(code, v.Content(), depth)
	}
}

func checkContent(code byte, content []byte, depth int) error {
	switch t := code &^ wide; {
	case t == Binary8:
		return nil
	case t == String8 || t == Symbol8:
		if !utf8.Valid(content) {
			return errNotUTF8
		}
		return nil
	case depth == 0:
		return errTooDeep
	case t == Array8:
		return eachElement(code, content, func(code byte, data []byte) error {
			if code < Binary8 {
				return nil
			}
			return checkContent(code, data[headSizes[code]-1:], depth-1)
		})
	}
	items := openContent(code, content)
	for items.Left() > 0 {
		items.Fail(items.Next().check(depth - 1))
	}
	return items.Err()
}

// eachElement passes the format code of an array's elements, and what follows it for each.
func eachElement(arrayCode byte, content []byte, do func(code byte, data []byte) error) error {
	count, rest, ok := cutCount(arrayCode, content)
	if !ok || count > max(uint64(len(rest)), maxEmptyElements) {
		return Malformed("an array of %d bytes claims %d elements", len(rest), count)
	}
	code, rest, err := cutConstructor(rest)
	if count == 0 {
		return nil // some encoders leave the constructor out
	}
	for ; count > 0 && err == nil; count-- {
		var size int
		if size, err = sizeAfter(code, rest); err == nil {
			err, rest = do(code, rest[:size]), rest[size:]
		}
	}
	if err == nil && len(rest) > 0 {
		return Malformed("an array has %d bytes after its last element", len(rest))
	}
	return err
}

func cutConstructor(b []byte) (code byte, rest []byte, err error) {
	for depth := 0; len(b) > 0 && b[0] == Described; depth++ {
		var descriptor Value
		if descriptor, b, err = Cut(b[1:]); err != nil {
			return 0, nil, err
		}
		if depth == MaxDepth || descriptor.check(0) != nil {
			return 0, nil, errTooDeep
		}
	}
	if len(b) == 0 {
		return 0, nil, errCutShort
	}
	return b[0], b[1:], nil
}
