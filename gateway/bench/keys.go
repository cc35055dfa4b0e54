package bench

import (
	"fmt"
	"strconv"
	"sync/atomic"

	"jmsgate/gateway/stomp/frame"
)

// maxTopics is how many of the patterns get messages. The others only have to be passed over.
const maxTopics = 1000

// keyState is one group or destination of one producer. A key's messages are in order, and
// all go to one consumer. Those of different keys may overtake each other.
type keyState struct {
	owner atomic.Int64 // a consumer's index plus 1, or 0
	taken int64        // only the owner uses it
}

// keys is the number of groups or destinations that each producer sends to in turn, or 0.
func (o Options) keys() int { return o.Groups + o.Destinations + min(o.Patterns, maxTopics) }

// subjects is the number of patterns or destinations that the consumers share out, or 0.
func (o Options) subjects() int { return o.Patterns + o.Destinations }

func (o Options) subjectOf(key int) string {
	if o.Patterns > 0 {
		return fmt.Sprintf("%s.%d.*", o.Destination, key)
	}
	return o.destinationOf(key)
}

func (o Options) destinationOf(key int) string { return fmt.Sprintf("%s.%d.bench", o.Destination, key) }

// appendKey adds the header that puts a message in its group or destination.
func (o Options) appendKey(dst []byte, version frame.Version, producer, key int) []byte {
	if o.Groups > 0 {
		return frame.AppendHeader(dst, version, "JMSXGroupID", fmt.Sprintf("p%d-g%d", producer, key))
	}
	return frame.AppendHeader(dst, version, "destination", o.destinationOf(key))
}

func (c *consumer) checkKey(f *frame.Frame, s stamp) error {
	keys := int64(c.run.keys())
	key := s.sequence % keys
	if id := f.Get("subscription"); c.run.subjects() > 0 && string(id) != string(strconv.AppendInt(make([]byte, 0, 20), key, 10)) {
		return fmt.Errorf("%w: %v came to subscription %q, and is for %s", ErrWrongSubscriber, s, id, c.run.subjectOf(int(key)))
	}
	state, me := &c.run.ledgers[s.producer].keys[key], int64(c.index+1)
	if state.owner.Load() != me && !state.owner.CompareAndSwap(0, me) {
		return fmt.Errorf("%w: %v belongs with those that went to consumer %d", ErrSplitGroup, s, state.owner.Load()-1)
	}
	if expected := key + state.taken*keys; s.sequence != expected {
		return misplaced(s, expected)
	}
	state.taken++
	return nil
}
