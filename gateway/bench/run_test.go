package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"jmsgate/gateway/stomp/client"
	"jmsgate/gateway/stomp/frame"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func runAgainst(t *testing.T, b *broker, o Options) (Result, error) {
	o.URL = b.start(t)
	return Run(t.Context(), o)
}

func TestSoundServerPasses(t *testing.T) {
	const count = 601
	for name, c := range map[string]struct {
		options Options
		copies  int64
	}{
		"one to one":        {Options{}, 1},
		"competing":         {Options{Producers: 3, Consumers: 4, Receipts: 10, Window: 70}, 1},
		"each receipt":      {Options{Producers: 8, Receipts: 1}, 1},
		"window of one":     {Options{Consumers: 2, Window: 1, BodySize: MinBodySize}, 1},
		"fan-out":           {Options{Destination: "/topic/a", Producers: 2, Consumers: 5, Window: 50}, 5},
		"topic selectors":   {Options{Destination: "/topic/a", Producers: 2, Consumers: 7, Selectors: true, Window: 4}, 1},
		"queue selectors":   {Options{Consumers: 3, Selectors: true, Ack: ackCumulative}, 1},
		"fixed rate":        {Options{Producers: 2, Rate: 50_000, Receipts: 5}, 1},
		"warm-up not shown": {Options{WarmUp: time.Millisecond, Window: 20}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			c.options.Count = count
			result, err := runAgainst(t, &broker{}, c.options)
			if err != nil || result.Messages != count || result.Deliveries != count*c.copies || result.Server != "fake" {
				t.Fatalf("got %+v, %v", result, err)
			}
			if l := result.Latency; !slices.IsSorted([]float64{0, l.P50, l.P90, l.P99, l.P999, l.Max}) {
				t.Errorf("latencies are %+v", l)
			}
		})
	}
}

func TestDurationEndsTheRun(t *testing.T) {
	b := &broker{}
	result, err := runAgainst(t, b, Options{Duration: 5 * time.Millisecond, Window: 20})
	if sent := int64(len(b.frames(frame.Send))); err != nil || result.Messages != sent || result.Deliveries != sent {
		t.Errorf("the server got %d; the result is %+v, %v", sent, result, err)
	}
}

func TestServerSeesWhatWasAskedFor(t *testing.T) {
	b := &broker{}
	extra := []client.Header{{Name: "extra", Value: "1"}}
	_, err := runAgainst(t, b, Options{
		Count: 100, Consumers: 3, Ack: ackIndividual, Prefetch: 7, Persistent: true, BodySize: 99,
		SendHeaders: extra, SubscribeHeaders: extra,
	})
	if err != nil {
		t.Fatal(err)
	}
	send, subscribe := b.frames(frame.Send)[0], b.frames(frame.Subscribe)[0]
	if string(send.Get("persistent")) != "true" || send.Get("extra") == nil || send.Get("receipt") != nil || len(send.Body) != 99 {
		t.Errorf("SEND had %s", send.Headers)
	}
	if string(subscribe.Get("prefetch-count")) != "7" || string(subscribe.Get("ack")) != ackIndividual || subscribe.Get("extra") == nil {
		t.Errorf("SUBSCRIBE had %s", subscribe.Headers)
	}
	if acks, goodbyes := len(b.frames(frame.Ack)), len(b.frames(frame.Disconnect)); acks != 100 || goodbyes != 4 {
		t.Errorf("%d ACKs and %d DISCONNECTs", acks, goodbyes)
	}
}

func TestTransactionsAreWholeWhenTheDurationEnds(t *testing.T) {
	b := &broker{}
	result, err := runAgainst(t, b, Options{Producers: 2, Transaction: 7, Receipts: 3, Window: 30, WarmUp: time.Millisecond, Duration: 5 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	begins, sends, commits := b.frames(frame.Begin), b.frames(frame.Send), b.frames(frame.Commit)
	if len(begins) != len(commits) || len(sends) != 7*len(commits) || result.TransactionsPerSecond != result.MessagesPerSecond/7 {
		t.Errorf("%d BEGINs, %d SENDs and %d COMMITs gave %+v", len(begins), len(sends), len(commits), result)
	}
}

func TestATransactionsReceiptIsTheOneThatAwaitsTheDisk(t *testing.T) {
	options := Options{Transaction: 2, Receipts: 1}.withDefaults()
	for server, want := range map[string]string{
		"jmsgate":        "BEGIN:5 SEND:5 SEND:5 COMMIT:5+receipt",
		"RabbitMQ/4.2.5": "BEGIN:5 SEND:5 SEND:5+receipt COMMIT:5",
	} {
		e := newEncoder(options, 0, serverNamed(server), newBodies(options))
		reader := frame.NewReader(bytes.NewReader(e.append(e.append(nil, stamp{sequence: 10}), stamp{sequence: 11})), frame.Limits{})
		var got []string
		for reader.Fill() == nil {
			for f, _ := reader.Next(); f != nil; f, _ = reader.Next() {
				got = append(got, fmt.Sprintf("%s:%s", f.Command, f.Get("transaction")))
				if f.Get("receipt") != nil {
					got[len(got)-1] += "+receipt"
				}
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s got %v, want %s", server, got, want)
		}
	}
}

func TestArtemisGetsItsWindowInBytes(t *testing.T) {
	got := brand("ActiveMQ-Artemis/2.40.0").prefetch(10, 488)
	if want := []client.Header{{Name: "consumer-window-size", Value: "10000"}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestOnlyRabbitMQIsNotToldPersistentFalse(t *testing.T) {
	for server, want := range map[string]bool{"RabbitMQ/4.2.5": false, "ActiveMQ/6.3.3": true, "": true} {
		head := newEncoder(Options{}.withDefaults(), 0, serverNamed(server), nil).head
		if strings.Contains(string(head), "\npersistent:false\n") != want {
			t.Errorf("%q gets %q", server, head)
		}
	}
}

// at changes what is delivered for one SEND.
func at(target int, change func(message) []message) *broker {
	return &broker{tamper: func(n int, m message) []message {
		if n == target {
			return change(m)
		}
		return []message{m}
	}}
}

// delaying delivers the fifth SEND after a later one.
func delaying(until int) *broker {
	var held message
	return &broker{tamper: func(n int, m message) []message {
		switch n {
		case 4:
			held = m
			return nil
		case until:
			return []message{m, held}
		}
		return []message{m}
	}}
}

func drop(message) []message     { return nil }
func repeat(m message) []message { return []message{m, m} }

func flip(offset int) func(message) []message {
	return func(m message) []message {
		m.body[offset] ^= 1
		return []message{m}
	}
}

func TestFaultFailsTheRun(t *testing.T) {
	one, two := Options{}, Options{Consumers: 2}
	for name, c := range map[string]struct {
		broker  *broker
		options Options
		want    error
	}{
		"gap":                       {at(5, drop), one, ErrLost},
		"repeat":                    {at(5, repeat), one, ErrDuplicated},
		"repeat of the last":        {at(19, repeat), one, ErrDuplicated},
		"repeat to another":         {at(19, repeat), two, ErrDuplicated},
		"overtaken":                 {delaying(9), one, ErrLost},
		"overtaken on one of 2":     {delaying(9), two, ErrOutOfOrder},
		"bit in the stamp":          {at(5, flip(5)), one, ErrCorrupt},
		"bit in the last byte":      {at(5, flip(255)), one, ErrCorrupt},
		"short body":                {at(5, func(m message) []message { return []message{{body: m.body[:255]}} }), one, ErrCorrupt},
		"a stranger's message":      {at(5, func(message) []message { return []message{{body: []byte("hi")}} }), one, ErrCorrupt},
		"overtaken in its group":    {delaying(9), Options{Groups: 2}, ErrLost},
		"bit in the smallest body":  {at(5, flip(9)), Options{BodySize: MinBodySize}, ErrCorrupt},
		"properties dropped":        {&broker{}, Options{Properties: 2}, ErrCorrupt},
		"delay ignored":             {&broker{}, Options{Delay: time.Hour}, ErrEarly},
		"repeat among priorities":   {at(5, repeat), Options{Priorities: true}, ErrDuplicated},
		"overtaken in its priority": {delaying(14), Options{Priorities: true}, ErrOutOfOrder},
		"patterns not evaluated":    {&broker{}, Options{Destination: "/topic/a", Patterns: 2}, ErrWrongSubscriber},
		"selector not evaluated":    {&broker{ignoreSelectors: true}, Options{Destination: "/topic/a", Consumers: 2, Selectors: true}, ErrWrongSubscriber},
	} {
		t.Run(name, func(t *testing.T) {
			c.options.Count = 20
			if _, err := runAgainst(t, c.broker, c.options); !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
		})
	}
}

func TestAGroupMayNotChangeItsConsumer(t *testing.T) {
	r := newRun(Options{Consumers: 2, Groups: 2}.withDefaults(), nil)
	for sequence, c := range []struct {
		consumer int
		want     error
	}{{0, nil}, {1, nil}, {0, nil}, {0, ErrSplitGroup}} {
		message := &frame.Frame{Body: r.bodies.append(nil, stamp{sequence: int64(sequence)})}
		if err := newConsumer(r, c.consumer, nil).take(message, 0); !errors.Is(err, c.want) {
			t.Errorf("message %d: got %v, want %v", sequence, err, c.want)
		}
	}
}

func TestCancellingEndsTheRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	b := at(0, func(m message) []message {
		cancel()
		return []message{m}
	})
	if _, err := Run(ctx, Options{URL: b.start(t), Rate: minRate, Duration: time.Hour}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestServersErrorIsReported(t *testing.T) {
	for _, receipts := range []int{0, 5} {
		_, err := runAgainst(t, &broker{refuseSends: true}, Options{Count: 10, Receipts: receipts})
		if err == nil || err.Error() != "producer 0: the server said: disk full" {
			t.Errorf("with %d receipts: got %v", receipts, err)
		}
	}
}

func TestLeftoversOfAnEarlierRunAreDiscarded(t *testing.T) {
	old := message{body: newBodies(Options{BodySize: 100, Producers: 9}).append(nil, stamp{producer: 8, sequence: 3, sentAt: time.Hour})}
	result, err := runAgainst(t, at(0, func(m message) []message { return []message{old, m} }), Options{Count: 10})
	if err != nil || result.Leftovers != 1 || result.Deliveries != 10 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for want, options := range map[string]Options{
		"producers is -1":           {Producers: -1},
		"body size is 15":           {BodySize: MinBodySize - 1},
		"receipts is":               {Receipts: maxReceipts + 1},
		"window is 2":               {Producers: 3, Window: 2},
		`ack mode "never"`:          {Ack: "never"},
		"cannot be negative":        {Count: -1},
		"rate is NaN":               {Rate: math.NaN()},
		"match is":                  {Match: "like"},
		"plain queue to themselves": {Priorities: true, Selectors: true},
		"nack needs":                {Nack: true},
		"need one topic":            {Durable: true},
		"AMQP is for":               {URL: "amqp://", Transaction: 1},
		"half a run":                {Only: onlySend},
		"rate is -1":                {Rate: -1},
	} {
		if _, err := Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
