package bench

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

func (o Options) validate() error {
	if err := cmp.Or(
		inRange("producers", o.Producers, 1, maxConnections),
		inRange("consumers", o.Consumers, 1, maxConnections),
		inRange("producers times consumers", o.Producers*o.Consumers, 1, maxLanes),
		inRange("body size", o.BodySize, MinBodySize, maxBodySize),
		inRange("receipts", o.Receipts, 0, maxReceipts),
		inRange("prefetch", o.Prefetch, 1, math.MaxInt32),
		inRange("transaction", o.Transaction, 0, maxTransaction),
		inRange("producers times groups", o.Producers*o.Groups, 0, maxLanes),
		inRange("patterns", o.Patterns, 0, maxLanes),
		inRange("depth to browse", o.Browse, 0, maxWindow),
		inRange("producers times destinations", o.Producers*o.Destinations, 0, maxLanes),
		inRange("properties", o.Properties, 0, maxProperties),
		o.validateKind(),
		o.validateFeatures(),
		// An open transaction must leave room to finish it.
		inRange("window", o.Window, o.Producers*max(2*o.Transaction, 1), maxWindow),
	); err != nil {
		return err
	}
	switch {
	case !slices.Contains([]string{ackAuto, ackCumulative, ackIndividual}, o.Ack):
		return fmt.Errorf("ack mode %q is not %s, %s or %s", o.Ack, ackAuto, ackCumulative, ackIndividual)
	case o.Count < 0 || o.Duration < 0 || o.WarmUp < 0 || o.Timeout < 0 || o.Delay < 0:
		return errors.New("count, duration, warm-up, delay and timeout cannot be negative")
	case o.Rate != 0 && (o.Rate < minRate || math.IsNaN(o.Rate) || math.IsInf(o.Rate, 0)):
		return fmt.Errorf("rate is %v, and must be 0 or a number from %v up", o.Rate, minRate)
	case o.Transaction > 0 && o.Rate != 0:
		return errors.New("transactions are sent as fast as they are confirmed, so they take no rate")
	case o.Transaction > 0 && o.Count%int64(o.Producers*o.Transaction) != 0:
		return fmt.Errorf("count is %d, and must be a multiple of %d, a transaction for each producer", o.Count, o.Producers*o.Transaction)
	}
	return nil
}

// validateKind refuses options that the kind of run would ignore.
func (o Options) validateKind() error {
	switch chosen := countOf(o.Groups > 0, o.Patterns > 0, o.Destinations > 0, o.Requests, o.Browse > 0); {
	case chosen == 0:
		return nil
	case chosen > 1 || o.Selectors || o.Transaction > 0:
		return errors.New("choose one of groups, patterns, destinations, requests, browse, selectors and transaction")
	case o.FanOut != (o.Patterns > 0) && o.Destinations == 0:
		return errors.New("patterns need a topic, and groups, requests and browse need a queue")
	case o.keys() == 0 && (o.Rate != 0 || o.Receipts > 0 || o.Ack != ackAuto):
		return errors.New("requests and browse take no rate, receipts or ack mode")
	case o.Browse > 0 && o.Producers*o.Consumers > 1:
		return errors.New("browse uses one connection")
	}
	return nil
}

// validateFeatures refuses what could not be checked together.
func (o Options) validateFeatures() error {
	reordered := countOf(o.Priorities, o.Delay > 0, o.Nack)
	special := o.keys() > 0 || o.Requests || o.Browse > 0 || o.Selectors
	switch _, known := selectorForms[o.Match]; {
	case !known || o.Match != matchEqual && !o.Selectors:
		return fmt.Errorf("match is %q; it goes with selectors, and is equal, like or range", o.Match)
	case reordered > 1 || reordered == 1 && (special || o.FanOut):
		return errors.New("priorities, delay and nack each need a plain queue to themselves")
	case o.Nack && o.Ack != ackIndividual:
		return errors.New("nack needs the ack mode " + ackIndividual)
	case o.Durable && (!o.FanOut || o.keys() > 0):
		return errors.New("durable subscriptions need one topic")
	case o.Properties > 0 && (o.Requests || o.Browse > 0):
		return errors.New("requests and browse take no properties")
	case o.isAMQP() && (special || o.FanOut || reordered > 0 || o.Prefetch != DefaultPrefetch || o.Ack != ackAuto || o.Connect.Host != "" ||
		o.Transaction+o.Properties+len(o.SendHeaders)+len(o.SubscribeHeaders) > 0):
		return errors.New("AMQP is for a plain queue, with no ack mode, prefetch, transactions, properties, headers or virtual host")
	case o.Only == "":
		return nil
	case o.Only != onlySend && o.Only != onlyReceive:
		return fmt.Errorf("only is %q, and must be %s or %s", o.Only, onlySend, onlyReceive)
	case o.Count == 0 || o.Duration+o.WarmUp+o.Delay > 0 || o.FanOut || o.Requests || o.Browse > 0:
		return errors.New("half a run needs a queue and a count, and takes no duration, warm-up or delay")
	}
	return nil
}

func countOf(choices ...bool) int {
	return len(slices.DeleteFunc(choices, func(chosen bool) bool { return !chosen }))
}

func inRange(name string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %d, and must be from %d to %d", name, value, least, most)
	}
	return nil
}
