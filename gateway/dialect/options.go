package dialect

import (
	"cmp"
	"math"
	"strings"

	"jmsgate/semantics"
)

// inAddress are the options after a ? in an address, by which a JMS program asks for
// what a STOMP one has headers for. Others are hints.
var inAddress = Spellings{
	"consumer.exclusive":   OnSubscribe["exclusive"],
	"exclusive":            OnSubscribe["exclusive"],
	"consumer.priority":    OnSubscribe["x-priority"],
	"consumer-priority":    OnSubscribe["x-priority"],
	"consumer.noLocal":     OnSubscribe["no-local"],
	"consumer.retroactive": OnSubscribe["activemq.retroactive"],
	"consumer.selector":    lacking("give the selector when the consumer is made"),
}

func (d *Dialect) cutOptions(address string) (name, options string) {
	if name, options, _ = strings.Cut(address, "?"); d.HasOptions && strings.Contains(options, "=") {
		return name, options
	}
	return address, ""
}

func (d *Dialect) readOptions(address string, spec *semantics.ConsumerSpec) error {
	_, options := d.cutOptions(address)
	var hs Headers
	for option := range strings.SplitSeq(options, "&") {
		name, value, _ := strings.Cut(option, "=")
		if _, err := hs.Add(&Pair{[]byte(name), []byte(value)}, inAddress); err != nil {
			return err
		}
	}
	return hs.ReadStanding(spec)
}

// ReadStanding sets which of a queue's messages a consumer gets beside others, as far as the headers say.
func (hs *Headers) ReadStanding(spec *semantics.ConsumerSpec) error {
	var noLocalErr, exclusiveErr error
	spec.NoLocal, noLocalErr = hs[NoLocal].Flag(spec.NoLocal)
	spec.Exclusive, exclusiveErr = hs[Exclusive].Flag(spec.Exclusive)
	priority, err := hs[ConsumerPriority].Number(int64(spec.Priority), "a whole number")
	spec.Priority = int(min(max(priority, math.MinInt32), math.MaxInt32))
	return cmp.Or(noLocalErr, exclusiveErr, err)
}
