package frame

import (
	"fmt"
	"io"
	"strings"
	"testing"
)

const smallFrame = "ACK\nid:1\n\n\x00\n"

func TestQuietConnectionKeepsTheSmallestBuffer(t *testing.T) {
	r := NewReader(inChunks(strings.Repeat(smallFrame, 2000), len(smallFrame)), Limits{})
	if frames, _ := readAll(r); len(frames) != 2000 || len(r.buffer.data) != smallestBuffer {
		t.Errorf("%d frames left a buffer of %d bytes", len(frames), len(r.buffer.data))
	}
}

func TestBufferFollowsTheTraffic(t *testing.T) {
	burst := strings.Repeat(smallFrame, 100_000)
	r := NewReader(io.MultiReader(whole(burst), inChunks(strings.Repeat("\n", 4*patience), 1)), Limits{})
	for range 100_000 {
		readOne(t, r)
	}
	if size := len(r.buffer.data); size != largestBatch {
		t.Errorf("a burst left a buffer of %d bytes", size)
	}
	if _, refusal := readAll(r); refusal != nil || len(r.buffer.data) != smallestBuffer {
		t.Errorf("heart-beats left a buffer of %d bytes: %v", len(r.buffer.data), refusal)
	}
}

func TestClaimedLengthTakesNoMemory(t *testing.T) {
	r := NewReader(inChunks("SEND\ncontent-length:60000000\n\n"+strings.Repeat("x", 1000), 100), Limits{})
	if _, refusal := readAll(r); refusal != nil || len(r.buffer.data) > batchStep*smallestBuffer {
		t.Errorf("got %v and a buffer of %d bytes", refusal, len(r.buffer.data))
	}
}

func TestLargeFrameGrowsByDoublingAndIsGivenBack(t *testing.T) {
	body := strings.Repeat("x", 9<<20)
	input := fmt.Sprintf("SEND\ncontent-length:%d\n\n%s\x00\n", len(body), body)
	r := NewReader(inChunks(input+smallFrame, 10_000), Limits{})
	sizes := map[int]bool{}
	f, _ := r.Next()
	for ; f == nil && r.Fill() == nil; f, _ = r.Next() {
		sizes[len(r.buffer.data)] = true
	}
	if f == nil || string(f.Body) != body {
		t.Fatal("the body did not come through")
	}
	if len(sizes) > 13 || len(r.buffer.data) != len(input) {
		t.Errorf("a frame of %d bytes went through buffers of %v", len(input), sizes)
	}
	readOne(t, r)
	if size := len(r.buffer.data); size > largestBatch {
		t.Errorf("the next frame still has a buffer of %d bytes", size)
	}
}

func TestTricklingFrameIsNotSearchedAgain(t *testing.T) {
	const size = 2 << 20
	filling := strings.Repeat("x", size)
	r := NewReader(inChunks("SEND\na:"+filling+"\n\n"+filling+"\x00", 1), Limits{MaxHeaderBytes: 2 * size})
	for r.Fill() == nil {
		f, err := r.Next()
		if f != nil && string(f.Get("a")) == filling && string(f.Body) == filling {
			return
		}
		if err != nil || r.parser.command != 0 && r.parser.searched != r.Buffered() {
			t.Fatalf("searched %d of %d bytes: %v", r.parser.searched, r.Buffered(), err)
		}
	}
	t.Error("the frame did not come through")
}

func TestSteadyReadingAndWritingAllocateNothing(t *testing.T) {
	r := newReaderFor(V12, &endless{data: typicalSend(256)}, Limits{})
	var out []byte
	allocations := testing.AllocsPerRun(5, func() {
		for range 5000 {
			f := readOne(t, r)
			out = AppendHeader(AppendCommand(out[:0], Message), V12, "destination", f.Get("destination"))
			out = AppendBody(AppendIntHeader(out, "message-id", 123456), f.Body)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations for 5000 frames", allocations)
	}
}

// shortReads is a source that, like a WebSocket, returns less than there is room for.
type shortReads struct{ io.Reader }

func (s shortReads) Read(p []byte) (int, error) { return s.Reader.Read(p[:len(p)*3/4+1]) }

func TestBatchesGrowOnASourceThatNeverFillsThem(t *testing.T) {
	r := NewReader(shortReads{whole(strings.Repeat("SEND\n\nbody\x00", 100_000))}, Limits{})
	if frames, _ := readAll(r); len(frames) != 100_000 || len(r.buffer.data) != largestBatch {
		t.Errorf("got %d frames, and a buffer of %d bytes", len(frames), len(r.buffer.data))
	}
}

func TestShrinkKeepsAnUnfinishedFrame(t *testing.T) {
	begun := strings.Repeat("SEND\n\nbody\x00", 10_000) + "SEND\na:b\n\nbeg"
	r := NewReader(io.MultiReader(whole(begun), whole("un\x00")), Limits{})
	for range 10_000 {
		readOne(t, r)
	}
	if f, err := r.Next(); f != nil || err != nil || !r.Grown() {
		t.Fatalf("got %v, %v, and a buffer of %d bytes", f, err, len(r.buffer.data))
	}
	r.Shrink()
	if f := readOne(t, r); string(f.Body) != "begun" || string(f.Get("a")) != "b" || len(r.buffer.data) != smallestBuffer {
		t.Errorf("got %v, and a buffer of %d bytes", toPlain(f), len(r.buffer.data))
	}
}
