package rabbitmq

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
	"sync"
)

// A frame is its type, channel and size, the payload, and an end mark. That of basic.deliver
// has the numbers of the class and the method, and then the consumer's tag after its length.
const (
	methodFrame     = 1
	frameHeaderSize = 7
	atFrameSize     = 3
	basicDeliver    = "\x00\x3c\x00\x3c"
	atConsumerTag   = frameHeaderSize + len(basicDeliver) + 1
)

// wireCount counts consumers' deliveries as amqp091-go reads them. The library buffers
// those out of sight, so the answer to a call can overtake them.
type wireCount struct {
	frames    *bufio.Reader
	frameLeft int64

	mu     sync.Mutex
	serial int
	byTag  map[string]int64
}

func newWireCount(frames *bufio.Reader) *wireCount {
	return &wireCount{frames: frames, byTag: map[string]int64{}}
}

// track makes a tag that is unique on the connection, and counts for it until untrack.
func (w *wireCount) track(prefix string) (tag string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.serial++
	tag = prefix + "-" + strconv.Itoa(w.serial)
	w.byTag[tag] = 0
	return tag
}

func (w *wireCount) untrack(tag string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.byTag, tag)
}

func (w *wireCount) deliveries(tag string) int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.byTag[tag]
}

func (w *wireCount) Read(p []byte) (int, error) {
	if w.frameLeft == 0 {
		if err := w.beginFrame(); err != nil {
			return 0, err
		}
	}
	n, err := w.frames.Read(p[:min(int64(len(p)), w.frameLeft)])
	w.frameLeft -= int64(n)
	return n, err
}

// beginFrame leaves it to the library to refuse a bad frame.
func (w *wireCount) beginFrame() error {
	header, err := w.frames.Peek(frameHeaderSize)
	if err != nil {
		return err
	}
	w.frameLeft = frameHeaderSize + int64(binary.BigEndian.Uint32(header[atFrameSize:])) + 1
	if header[0] != methodFrame {
		return nil
	}
	start, err := w.frames.Peek(int(min(w.frameLeft, int64(atConsumerTag+math.MaxUint8))))
	if rest, is := bytes.CutPrefix(start[frameHeaderSize:], []byte(basicDeliver)); is && len(rest) > 0 && int(rest[0]) < len(rest) {
		w.count(rest[1:][:rest[0]])
	}
	return err
}

func (w *wireCount) count(tag []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, tracked := w.byTag[string(tag)]; tracked {
		w.byTag[string(tag)]++
	}
}
