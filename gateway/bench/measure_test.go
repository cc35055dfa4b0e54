package bench

import (
	"bytes"
	"compress/flate"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"jmsgate/gateway/stomp/frame"
)

func TestQuantilesAreWithinOnePercent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Int64Range(0, int64(time.Hour)), 1, 200).Draw(t, "nanoseconds")
		share := rapid.Float64Range(0.01, 1).Draw(t, "share")
		var halves [2]histogram
		for i, value := range values {
			halves[i%2].add(time.Duration(value))
		}
		halves[0].merge(&halves[1])
		slices.Sort(values)
		want := float64(values[int(math.Ceil(share*float64(len(values))))-1])
		if got := float64(halves[0].quantile(share)); math.Abs(got-want) > want/100 {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestDelayBehindTheTimetableCountsAsLatency(t *testing.T) {
	p := pacer{interval: float64(10 * time.Millisecond), stagger: 0.5}
	p.restart(time.Second, 100)
	due := time.Second + 25*time.Millisecond
	if got := p.dueAt(102); got != due {
		t.Fatalf("due at %v, want %v", got, due)
	}
	if got := p.chargedFrom(102, due+ownLateness/2); got != due+ownLateness/2 {
		t.Errorf("a punctual message counts from %v", got)
	}
	if got := p.chargedFrom(102, time.Minute); got != due+ownLateness {
		t.Errorf("a message that was held up counts from %v", got)
	}
}

func TestBodiesDoNotCompress(t *testing.T) {
	b := newBodies(1024, 4)
	var plain []byte
	for i := range 400 {
		plain = b.append(plain, stamp{producer: i % 4, sequence: int64(i / 4)})
	}
	var packed bytes.Buffer
	packer, _ := flate.NewWriter(&packed, flate.BestCompression) // the level is valid
	if _, err := packer.Write(plain); err != nil || packer.Close() != nil || packed.Len() < len(plain)*97/100 {
		t.Errorf("%d bytes became %d: %v", len(plain), packed.Len(), err)
	}
}

type serverNamed string

func (s serverNamed) Server() string       { return string(s) }
func (serverNamed) Version() frame.Version { return frame.V12 }

func TestMakingAndCheckingAMessageAllocatesNothing(t *testing.T) {
	o := Options{Receipts: 1, Selectors: true}.withDefaults()
	r := newRun(o, nil)
	e, c := newEncoder(o, 0, serverNamed(""), r.bodies), newConsumer(r, 0, nil)
	var s stamp
	var wire []byte
	allocations := testing.AllocsPerRun(100, func() {
		wire = e.append(wire[:0], s)
		s.sequence++
		_, err := c.take(&frame.Frame{Body: wire[len(wire)-o.BodySize-2:][:o.BodySize]})
		if err != nil || c.finishRead() != nil {
			t.Fatal(err)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations for each message", allocations)
	}
}
