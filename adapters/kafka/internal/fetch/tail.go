package fetch

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
)

const (
	pollWait = 500 * time.Millisecond
	// joinDelay lets logs that join together cost one interruption, and spares a busy poll any.
	joinDelay = 3 * time.Millisecond
	// maxUnread is how far the tail caches ahead of readers that do not keep up.
	maxUnread = 16 << 20
)

// tail is the long poll at the ends of the logs that one broker leads.
type tail struct {
	reader    *Reader
	leader    int32
	logs      map[*Log]struct{}
	interrupt context.CancelFunc // of the poll that is out, until it is first asked for
}

// seat puts the log with the tail of its leader, or with none if it is out of use.
func (l *Log) seat() {
	r, leader := l.reader, int32(-1)
	t := r.topics[l.Topic]
	// It may change back: a broker that lags still names the topic's predecessor.
	if l.extent.Replaced = t.ID != l.ID; l.extent.Replaced {
		l.failure = kerr.UnknownTopicID
	} else if len(l.listeners) > 0 && int(l.Number) < len(t.Leaders) {
		leader = t.Leaders[l.Number]
	}
	if l.tail != nil && l.tail.leader == leader {
		return
	}
	if l.tail != nil {
		delete(l.tail.logs, l)
	}
	if l.tail = nil; leader < 0 || r.ctx.Err() != nil {
		return
	}
	if l.tail = r.tails[leader]; l.tail == nil {
		l.tail = &tail{reader: r, leader: leader, logs: map[*Log]struct{}{}}
		r.tails[leader] = l.tail
		r.running.Go(l.tail.run)
	}
	l.tail.logs[l] = struct{}{}
	if l.tail.interrupt != nil {
		// A fetch cannot be added to. Cancelling it costs its connection.
		time.AfterFunc(joinDelay, l.tail.interrupt)
		l.tail.interrupt = nil
	}
}

func (t *tail) run() {
	for goOn := true; goOn; {
		ctx, interrupt := context.WithCancel(t.reader.ctx)
		goOn = t.poll(ctx, interrupt)
		interrupt()
	}
}

func (t *tail) poll(ctx context.Context, interrupt context.CancelFunc) (goOn bool) {
	r := t.reader
	wants, unmeasured, wait, goOn := t.plan(interrupt)
	switch {
	case !goOn:
	case len(unmeasured) > 0:
		t.measure(unmeasured)
	case len(wants) == 0:
		Pause(ctx, wait)
	default:
		err := ask(ctx, r.poller.Broker(int(t.leader)), wait, wants)
		if err != nil && ctx.Err() != nil {
			break
		}
		total := 0
		for _, w := range wants {
			if w.answer != nil {
				total += len(w.answer.RecordBatches)
			}
		}
		for i := range wants {
			wants[i].settle(err, total)
		}
	}
	return goOn
}

func (t *tail) plan(interrupt context.CancelFunc) (wants []want, unmeasured []*Log, wait time.Duration, goOn bool) {
	r := t.reader
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(t.logs) == 0 || r.ctx.Err() != nil {
		delete(r.tails, t.leader)
		return nil, nil, 0, false
	}
	t.interrupt, wait = interrupt, pollWait
	now := time.Now()
	for l := range t.logs {
		switch {
		case now.Before(l.restUntil):
			wait = min(wait, l.restUntil.Sub(now)+time.Millisecond)
		case l.own.spares(now):
			wait = min(wait, ownRest)
		case l.extent.End < 0:
			unmeasured = append(unmeasured, l)
		case l.unread > maxUnread:
			wants = append(wants, want{log: l, offset: l.extent.End, maxBytes: 1})
		default:
			wants = append(wants, want{log: l, offset: l.extent.End, maxBytes: chunkBytes})
		}
	}
	return wants, unmeasured, wait, true
}

// measure finds the stable ends at which new logs are first polled.
func (t *tail) measure(logs []*Log) {
	r, partitions := t.reader, make([]Partition, len(logs))
	for i, l := range logs {
		partitions[i] = l.Partition
	}
	request, _ := offsetsRequest(Latest, partitions)
	request.IsolationLevel = readCommitted
	response, err := request.RequestWith(r.ctx, r.poller.Broker(int(t.leader)))
	ends := map[Partition]int64{}
	for i := 0; err == nil && i < len(response.Topics); i++ {
		for _, p := range response.Topics[i].Partitions {
			if p.ErrorCode == 0 {
				ends[Partition{Topic: response.Topics[i].Topic, Number: p.Partition}] = p.Offset
			}
		}
	}
	for _, l := range logs {
		if end, ok := ends[Partition{Topic: l.Topic, Number: l.Number}]; ok {
			l.advance(0, end, nil)
		} else {
			l.fail(errors.Join(err, errNoLeader))
		}
	}
}
