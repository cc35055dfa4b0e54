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

func TestBodiesCompressOnlyIfAsked(t *testing.T) {
	for compressible, percent := range map[bool][2]int{false: {97, 101}, true: {5, 25}} {
		b := newBodies(Options{BodySize: 1024, Producers: 4, Compressible: compressible})
		var plain []byte
		for i := range 400 {
			plain = b.append(plain, stamp{producer: i % 4, sequence: int64(i / 4)})
		}
		var packed bytes.Buffer
		packer, _ := flate.NewWriter(&packed, flate.BestCompression) // the level is valid
		_, err := packer.Write(plain)
		if err != nil || packer.Close() != nil || packed.Len() < len(plain)*percent[0]/100 || packed.Len() > len(plain)*percent[1]/100 {
			t.Errorf("%d bytes became %d: %v", len(plain), packed.Len(), err)
		}
	}
}

func TestAStampComesBackFromABodyOfAnySize(t *testing.T) {
	for size := MinBodySize; size <= stampSize+1; size++ {
		b := newBodies(Options{BodySize: size, Producers: maxConnections})
		want := stamp{producer: maxConnections - 1, sequence: 1<<40 - 2, sentAt: 12 * 24 * time.Hour}
		body := b.append(nil, want)
		if got, err := b.check(body); got != want || err != nil || len(body) != size {
			t.Errorf("%d bytes: got %+v, %v", size, got, err)
		}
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
		err := c.take(&frame.Frame{Body: wire[len(wire)-o.BodySize-2:][:o.BodySize]}, 0)
		if err != nil || c.finishRead() != nil {
			t.Fatal(err)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations for each message", allocations)
	}
}
