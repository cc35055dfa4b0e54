package rabbitmq

import (
	"fmt"
	"log/slog"
	"os"
	"sync"

	"jmsgate/semantics"
)

const (
	cacheBytes   = 32 << 20
	segmentBytes = 16 << 20
	// messageOverhead is roughly what a cached message costs beside its bytes.
	messageOverhead = 96
)

// scratch keeps the bytes of leased messages, which RabbitMQ cannot be asked for
// again: in memory up to a limit, and then in temporary files that have no name.
type scratch struct {
	log *slog.Logger

	mu      sync.Mutex
	cached  int
	tail    *segment
	failing bool
}

// segment is a file, which is closed when its last message is dropped.
type segment struct {
	file *os.File
	size int64
	live int
}

// kept is where the bytes of one message are.
type kept struct {
	message            *semantics.Message
	segment            *segment
	offset             int64
	headSize, bodySize uint32
}

func (k kept) size() int { return messageOverhead + int(k.headSize) + int(k.bodySize) }

// keep falls back on memory if the disk fails.
func (s *scratch) keep(m *semantics.Message) kept {
	k := kept{headSize: uint32(len(m.Head())), bodySize: uint32(len(m.Body()))}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cached+k.size() > cacheBytes {
		err := s.write(m, &k)
		if err != nil && !s.failing {
			s.log.Error("cannot write a scratch file; keeping leased messages in memory", "cause", err)
		}
		if s.failing = err != nil; !s.failing {
			return k
		}
	}
	s.cached += k.size()
	k.message = m
	return k
}

func (s *scratch) write(m *semantics.Message, k *kept) error {
	if s.tail == nil || s.tail.size >= segmentBytes {
		file, err := os.CreateTemp("", "jmsgate-scratch-")
		if err != nil {
			return err
		}
		_ = os.Remove(file.Name()) // Windows refuses while it is open; see close
		s.tail = &segment{file: file}
	}
	tail := s.tail
	_, err := tail.file.WriteAt(m.Head(), tail.size)
	if err == nil {
		_, err = tail.file.WriteAt(m.Body(), tail.size+int64(k.headSize))
	}
	if err != nil {
		s.closeIfEmpty(tail)
		return err
	}
	k.segment, k.offset = tail, tail.size
	tail.size += int64(k.headSize) + int64(k.bodySize)
	tail.live++
	return nil
}

func (s *scratch) drop(k kept) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if k.segment == nil {
		s.cached -= k.size()
		return
	}
	k.segment.live--
	s.closeIfEmpty(k.segment)
}

func (s *scratch) closeIfEmpty(g *segment) {
	if g.live > 0 {
		return
	}
	if s.tail == g {
		s.tail = nil
	}
	g.close()
}

func (g *segment) close() {
	_ = g.file.Close()           // nothing in it is needed
	_ = os.Remove(g.file.Name()) // except on Windows, it is gone already
}

// fetch must not run beside the drop of k.
func (k kept) fetch(withBody bool) (*semantics.Message, error) {
	if k.message != nil {
		return k.message, nil
	}
	size := int(k.headSize)
	if withBody {
		size += int(k.bodySize)
	}
	both := make([]byte, size)
	if _, err := k.segment.file.ReadAt(both, k.offset); err != nil {
		return nil, fmt.Errorf("reading a scratch file: %w", err)
	}
	if !withBody {
		return semantics.DecodeMessage(both, nil)
	}
	return semantics.DecodeMessage(both[:k.headSize:k.headSize], both[k.headSize:])
}
