//go:build linux

package main

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"jmsgate/gateway/bench"
)

// The base's shape, as jmsgate bench runs it.
const (
	nativePairs       = 4
	nativeWindow      = 10_000
	nativeWindowBytes = 32 << 20
	nativePrefetch    = 1000

	// latencySample keeps the cost of timing out of the rate.
	latencySample = 16
	nativeStall   = 30 * time.Second
	queueSetUp    = 100 * time.Millisecond
)

// nativeClient connects a broker's own client library to a load. Each of the
// lanes gets a producer, and there are as many consumers.
type nativeClient func(ctx context.Context, load *nativeLoad) (send func(lane int, bodies [][]byte) error, stop func(), err error)

// nativeLoad is a row's messages and queues without STOMP, a gateway or the row's feature. It counts
// deliveries, and leaves their order and content unchecked. All that favours it.
type nativeLoad struct {
	shape
	lanes []nativeLane
	paced bool // it sends one message each millisecond, and times them all
	epoch time.Time
	fail  context.CancelCauseFunc

	mu        sync.Mutex
	latencies []time.Duration
}

// nativeLane is the progress of one producer's messages.
type nativeLane struct {
	receipts, window     int64
	sent                 int64
	turn                 int
	confirmed, delivered atomic.Int64
	moved                chan struct{}
}

func runNative(ctx context.Context, client nativeClient, w workload, warmUp, duration time.Duration) (bench.Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, warmUp+duration+nativeStall+time.Duration(w.queues)*queueSetUp, errors.New("not all messages were confirmed and delivered"))
	defer cancel()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	s := w.shape()
	// More producers share the connections, as they do behind a gateway.
	lanes := min(s.producers, nativePairs)
	load := &nativeLoad{shape: s, lanes: make([]nativeLane, lanes), paced: w.latency, epoch: time.Now(), fail: fail}
	for i := range load.lanes {
		lane := &load.lanes[i]
		lane.receipts, lane.moved = int64(s.producers*s.pending/lanes), make(chan struct{}, 1)
		lane.window = max(2*lane.receipts, int64(min(nativeWindow, nativeWindowBytes/s.size)/lanes))
	}
	send, stop, err := client(ctx, load)
	if err != nil {
		return bench.Result{}, err
	}
	defer stop()

	load.sendAndDrain(ctx, send, warmUp)
	load.takeLatencies()
	start := time.Now()
	messages := load.sendAndDrain(ctx, send, duration)
	result := bench.Result{Messages: messages, DeliveriesPerSecond: float64(messages) / time.Since(start).Seconds()}
	if sorted := load.takeLatencies(); len(sorted) > 0 {
		result.Latency.P50, result.Latency.P99 = sorted[len(sorted)/2].Seconds()*1000, sorted[len(sorted)*99/100].Seconds()*1000
	}
	return result, context.Cause(ctx)
}

func (l *nativeLoad) sendAndDrain(ctx context.Context, send func(int, [][]byte) error, duration time.Duration) int64 {
	var messages atomic.Int64
	var producers sync.WaitGroup
	filler := make([]byte, l.size)
	rand.Read(filler)
	end := time.Now().Add(duration)
	for i := range l.lanes {
		producers.Go(func() {
			lane := &l.lanes[i]
			for time.Now().Before(end) && lane.await(ctx, func() bool { return lane.credit() > 0 }) {
				bodies := l.newBodies(i, filler)
				messages.Add(int64(len(bodies)))
				l.check(send(i, bodies))
				if l.paced {
					time.Sleep(time.Millisecond)
				}
			}
			lane.await(ctx, func() bool { return min(lane.confirmed.Load(), lane.delivered.Load()) >= lane.sent })
			if extra := lane.delivered.Load() - lane.sent; extra > 0 {
				l.fail(fmt.Errorf("%d messages came twice", extra))
			}
		})
	}
	producers.Wait()
	return messages.Load()
}

// newBodies takes all of a lane's credit. A body begins with its lane and, if it is timed, the time.
func (l *nativeLoad) newBodies(index int, filler []byte) [][]byte {
	lane, now := &l.lanes[index], time.Since(l.epoch)
	count := int(lane.credit())
	if l.paced {
		count = 1
	}
	bodies := slices.Collect(slices.Chunk(slices.Repeat(filler, count), len(filler)))
	for _, body := range bodies {
		var sentAt time.Duration
		if l.paced || lane.sent%latencySample == 0 {
			sentAt = now
		}
		body[0] = byte(index)
		binary.LittleEndian.PutUint64(body[1:], uint64(sentAt))
		lane.sent++
	}
	return bodies
}

// newNames has one for each of the load's queues.
func (l *nativeLoad) newNames() (names []string) {
	run := rand.Text()
	for i := range l.queues {
		names = append(names, fmt.Sprintf("native.%s.%d", run, i))
	}
	return names
}

// shareOf is the queues of one consumer. All share a lone one.
func (l *nativeLoad) shareOf(names []string, consumer int) []string {
	if len(names) == 1 {
		return names
	}
	return names[consumer*len(names)/len(l.lanes) : (consumer+1)*len(names)/len(l.lanes)]
}

// headers are like the properties of jmsgate bench.
func (l *nativeLoad) headers(yield func(name, value string) bool) {
	for i := 0; i < l.properties && yield(fmt.Sprint("property", i), fmt.Sprint("the value of ", i)); i++ {
	}
}

// nextQueue has a lane send to the queues in turn.
func (l *nativeLoad) nextQueue(lane int) int {
	l.lanes[lane].turn++
	return l.lanes[lane].turn % l.queues
}

func (l *nativeLoad) confirmed(lane int) {
	l.lanes[lane].confirmed.Add(1)
	l.lanes[lane].wake()
}

func (l *nativeLoad) delivered(body []byte) {
	if sentAt := time.Duration(binary.LittleEndian.Uint64(body[1:])); sentAt != 0 {
		l.mu.Lock()
		l.latencies = append(l.latencies, time.Since(l.epoch)-sentAt)
		l.mu.Unlock()
	}
	l.lanes[body[0]].delivered.Add(1)
	l.lanes[body[0]].wake()
}

func (l *nativeLoad) check(err error) {
	if err != nil {
		l.fail(err)
	}
}

func (l *nativeLoad) takeLatencies() []time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := l.latencies
	l.latencies = nil
	slices.Sort(taken)
	return taken
}

func (l *nativeLane) credit() int64 {
	return min(l.confirmed.Load()+l.receipts, l.delivered.Load()+l.window) - l.sent
}

func (l *nativeLane) wake() {
	select {
	case l.moved <- struct{}{}:
	default:
	}
}

// await reports false if ctx ends first.
func (l *nativeLane) await(ctx context.Context, ready func() bool) bool {
	for !ready() && ctx.Err() == nil {
		select {
		case <-l.moved:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
