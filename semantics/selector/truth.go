package selector

// truth is the three-valued logic of §3.8.1.2. In this order AND is min, OR is
// max and NOT is negation.
type truth int8

const (
	isFalse   truth = -1
	isUnknown truth = 0
	isTrue    truth = 1
)

func truthOf(b bool) truth {
	if b {
		return isTrue
	}
	return isFalse
}

func (t truth) String() string { return [...]string{"false", "unknown", "true"}[t-isFalse] }

func (t truth) not() truth { return -t }

func (t truth) value() Value {
	if t == isUnknown {
		return Value{}
	}
	return BoolValue(t == isTrue)
}
